package dev.sluice.reactor;

import dev.sluice.http.RequestSettlement;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Permit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** What a reactive call does once it is decided. */
public interface Target {

    Publisher<?> call(Permit permit);

    default RequestSettlement.Role role() {
        return RequestSettlement.Role.INNER;
    }

    /** @param result the value that the call gave, or null if it gave none */
    Outcome outcome(@Nullable Object result);

    boolean canAnswer(Failure failure);

    /** The fallback's answer, or the cause as an error if there is no fallback for it. */
    Publisher<?> fallBack(@Nullable String fallback, Throwable cause);
}
