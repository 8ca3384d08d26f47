package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.Outcome;
import org.jspecify.annotations.Nullable;

/** Hears how a call ended, and settles its permit then or later. */
public interface Settlement {

    /** Knows whether a call's fallback takes a failure. */
    interface Fallback {
        boolean canAnswer(FallbackCall failure);

        default @Nullable FallbackCall ifAnswerable(@Nullable FallbackCall failure) {
            return failure != null && canAnswer(failure) ? failure : null;
        }
    }

    /** The call has returned or thrown. Returns the failure if its fallback is to answer it. */
    @Nullable
    FallbackCall returned(Outcome outcome, Fallback fallback);
}
