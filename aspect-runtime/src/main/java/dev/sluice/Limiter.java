package dev.sluice;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.store.KeyFormatter;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.concurrent.CompletionStage;

/**
 * A rate limit for use without annotations. Your code supplies the key, the cost and the tier.
 *
 * <p>Pass {@code ""} as the key of a limit that has none; calls whose key is missing share that quota too. Methods that
 * return a {@link Decision} may block, so on an event loop use their asynchronous forms.
 */
public interface Limiter {

    /** Builds the same key as the expression <code>{a, b}</code>, or {@code ""} if any part is null or blank. */
    static String key(Object... parts) {
        return requireNonNullElse(KeyFormatter.of(Arrays.asList(parts)), "");
    }

    /** Returns this limiter for a tier: a tier's name, a rate such as {@code "500/1m"}, or {@code "unlimited"}. */
    Limiter tier(String tier);

    /** Returns this limiter for a customer's billing date, on which a fixed window of months or years renews. */
    Limiter cycleStart(LocalDate date);

    /** Takes one permit if one is left. The same as {@code tryAcquire(key, 1)}. */
    default Decision tryAcquire(String key) {
        return tryAcquire(key, 1);
    }

    /**
     * Takes {@code cost} permits if that many are left, and otherwise takes none. Waits for permits only if the limit
     * has a {@code maxWait}, or is a leaky bucket, which delays each call until its turn.
     */
    Decision tryAcquire(String key, long cost);

    /** Takes one permit if one is left, without blocking. The same as {@code tryAcquireAsync(key, 1)}. */
    default CompletionStage<Decision> tryAcquireAsync(String key) {
        return tryAcquireAsync(key, 1);
    }

    /** Takes permits as {@link #tryAcquire(String, long)} does, but waits for them without blocking a thread. */
    CompletionStage<Decision> tryAcquireAsync(String key, long cost);

    /** Reports the permits left, and whether a call of cost 1 would be allowed now. Takes no permits. */
    Decision peek(String key);

    /** Reports the permits left as {@link #peek} does, without blocking. */
    CompletionStage<Decision> peekAsync(String key);

    /**
     * Corrects a cost afterwards: takes {@code permits} more, or gives some back if the number is negative. Taking more
     * than are left puts the key in debt; the adjustment is not refused for exceeding the limit.
     */
    Decision adjust(String key, long permits);

    /** Corrects a cost as {@link #adjust} does, without blocking. */
    CompletionStage<Decision> adjustAsync(String key, long permits);

    /** Clears the key's usage and lifts its block. If Redis is unavailable, the reset is sent when Redis returns. */
    Decision reset(String key);

    /** Clears the key's usage and block as {@link #reset} does, without blocking. */
    CompletionStage<Decision> resetAsync(String key);
}
