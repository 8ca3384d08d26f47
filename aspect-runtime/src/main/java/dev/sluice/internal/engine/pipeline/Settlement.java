package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.Outcome;
import org.jspecify.annotations.Nullable;

/** Receives a call's outcome, and settles the call's permit, at once or when the response's status is known. */
public interface Settlement {

    /** Says whether a call's fallback accepts a failure. */
    interface Fallback {
        boolean canHandle(FallbackCall failure);

        default @Nullable FallbackCall ifHandled(@Nullable FallbackCall failure) {
            return failure != null && canHandle(failure) ? failure : null;
        }
    }

    /** Called when the call has returned or thrown. Returns the fallback call to make, or null for none. */
    @Nullable
    FallbackCall returned(Outcome outcome, Fallback fallback);
}
