package dev.sluice;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.store.KeyFormatter;
import java.util.Arrays;
import java.util.concurrent.CompletionStage;

/**
 * One limit, for plain code. The code gives the key, the cost and the tier, in place of the limit's expressions.
 *
 * <p>The empty key names the quota of a limit without a key, and the one that callers with a missing key share. The
 * methods that return a {@link Decision} may block, so on an event loop use their asynchronous forms.
 */
public interface Limiter {

    /** The key that the expression <code>{a, b}</code> makes of these parts. */
    static String key(Object... parts) {
        return requireNonNullElse(KeyFormatter.of(Arrays.asList(parts)), "");
    }

    /** This limit for one of its tiers, a rate, or {@code unlimited}. */
    Limiter tier(String tier);

    default Decision tryAcquire(String key) {
        return tryAcquire(key, 1);
    }

    /** Takes the permits if they fit. It waits only as the limit says: for a leaky turn, or up to {@code maxWait}. */
    Decision tryAcquire(String key, long cost);

    default CompletionStage<Decision> tryAcquireAsync(String key) {
        return tryAcquireAsync(key, 1);
    }

    CompletionStage<Decision> tryAcquireAsync(String key, long cost);

    /** Whether a call of cost 1 would be allowed now. Takes nothing. */
    Decision peek(String key);

    CompletionStage<Decision> peekAsync(String key);

    /** Settles a cost that is known only afterwards: more permits, even into debt, or, if negative, fewer. */
    Decision adjust(String key, long permits);

    CompletionStage<Decision> adjustAsync(String key, long permits);

    /** Forgets what the key has used, and lifts its block. While Redis is away, Redis hears of it when it returns. */
    Decision reset(String key);

    CompletionStage<Decision> resetAsync(String key);
}
