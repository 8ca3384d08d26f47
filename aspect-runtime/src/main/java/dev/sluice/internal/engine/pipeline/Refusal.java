package dev.sluice.internal.engine.pipeline;

import dev.sluice.CallRejectedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The call must not run. The fallback, if there is one, answers in its place.
 *
 * @param key null unless the call was over a limit that has one
 */
public record Refusal(
        CallRejectedException exception,
        @Nullable String key,
        @Nullable String fallback,
        List<LimitStatus> limits) implements Admission {

    public Refusal with(CallRejectedException other) {
        return new Refusal(other, key, fallback, limits);
    }
}
