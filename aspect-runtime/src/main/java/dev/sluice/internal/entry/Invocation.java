package dev.sluice.internal.entry;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Settlement;
import dev.sluice.internal.entry.http.HttpSettlement;
import org.jspecify.annotations.Nullable;

/** The work behind a guard: a method, a handler function, or the rest of a gateway route. */
public interface Invocation extends Settlement.Fallback {

    interface Step {

        @Nullable
        Object run() throws Throwable;
    }

    /** Runs the work. It may be called at any time, on any thread, and again for each subscription. */
    @Nullable
    Object proceed() throws Throwable;

    /** Runs the fallback and returns its result. Throws the cause if no fallback accepts it. */
    @Nullable
    Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable;

    HttpSettlement.Role role(RequestView request);

    /** @param result the value that the work produced, or null if it produced none */
    Outcome outcome(@Nullable Object result, RequestView request);
}
