package dev.sluice.internal.engine.pipeline;

import dev.sluice.CallRejectedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The decision that a call must not run. The fallback, if there is one, runs instead.
 *
 * @param key the key that exceeded a limit; null for other refusals, and for a limit without a key
 * @param limitsToSettle what the limits hold for a call whose breaker refused it, if its fallback is to run
 */
public record Refusal(
        CallRejectedException exception,
        @Nullable String key,
        @Nullable String fallback,
        List<LimitStatus> limits,
        @Nullable Permit limitsToSettle)
        implements Admission {

    Refusal(
            CallRejectedException exception,
            @Nullable String key,
            @Nullable String fallback,
            List<LimitStatus> limits) {
        this(exception, key, fallback, limits, null);
    }

    public Refusal with(CallRejectedException other) {
        return new Refusal(other, key, fallback, limits, limitsToSettle);
    }
}
