package dev.sluice.mvcfn;

import dev.sluice.CallRejectedException;
import dev.sluice.aop.GuardedRouter;
import dev.sluice.aop.RouterCall;
import dev.sluice.expression.Caller;
import dev.sluice.http.Rejections;
import dev.sluice.internal.engine.Outcome;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.function.AsyncServerResponse;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Takes a router's requests through the pipeline. It answers rejections itself, since on Boot 2.7 no advice would. */
record MvcRouterFilter(GuardedRouter router, Rejections rejections) {

    RouterFunction<?> around(RouterFunction<?> routes) {
        return routes.<ServerResponse>filter(this::filter);
    }

    private ServerResponse filter(ServerRequest request, HandlerFunction<?> next) throws Exception {
        try {
            return (ServerResponse) new MvcCall(router, request, next).answer();
        } catch (CallRejectedException rejection) {
            ServerResponse.BodyBuilder response = ServerResponse.status(rejection.status());
            return response.body(rejections.render(rejection, response::header));
        }
    }

    private static final class MvcCall extends RouterCall {
        private final ServerRequest request;

        MvcCall(GuardedRouter router, ServerRequest request, HandlerFunction<?> next) {
            super(router, request, () -> next.handle(request));
            this.request = request;
        }

        /** An asynchronous response throws when asked for a status that it does not have yet. */
        @Override
        public Outcome outcome(@Nullable Object result, Caller caller) {
            return result instanceof AsyncServerResponse
                    ? new Outcome(result, null, 200, false)
                    : super.outcome(result, caller);
        }

        @Override
        public @Nullable Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable {
            UpstreamResponses.discard(request);
            return super.fallBack(fallback, cause);
        }
    }
}
