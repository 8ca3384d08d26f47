package dev.sluice.internal.engine.breaker;

import dev.sluice.CallRejectedException;
import dev.sluice.CapacityExceededException;
import dev.sluice.internal.engine.Hold;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A breaker as one entry point uses it, with that entry point's own timeout, fallback and definition of failure.
 *
 * @param fallbackHandles whether the fallback handles exceptions of a given type
 */
public record CircuitProtection(
        Breaker breaker,
        FailureClassifier failures,
        @Nullable Duration timeout,
        @Nullable String fallback,
        Predicate<Class<?>> fallbackHandles) {

    /** Gives {@code holds} a bulkhead slot and the breaker's permission and returns null, or returns the refusal. */
    public @Nullable CallRejectedException enter(Consumer<Hold> holds) {
        Bulkhead bulkhead = breaker.bulkhead();
        Hold slot = bulkhead == null ? null : bulkhead.tryEnter();
        if (bulkhead != null && slot == null) {
            breaker.refusedFull.increment();
            return new CapacityExceededException(breaker.name(), "Too many calls are in flight.");
        }
        Breaker.Entry entry = breaker.enter();
        if (entry instanceof Breaker.Denied denied) {
            if (slot != null) {
                slot.release();
            }
            return denied.exception();
        }
        if (slot != null) {
            holds.accept(slot);
        }
        holds.accept((BreakerPermission) entry);
        return null;
    }

    /** The breaker's clock, in nanoseconds. */
    public long now() {
        return breaker.nanos.getAsLong();
    }
}
