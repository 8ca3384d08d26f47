package dev.sluice.internal.entry.http.servlet;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.method.GuardedRouter;
import dev.sluice.internal.entry.method.RouterCall;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.function.AsyncServerResponse;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Guards an MVC router function. Renders rejections itself, since on Boot 2.7 no advice applies to routers. */
public record MvcRouterFilter(GuardedRouter router, RejectionResponses rejections) {

    public RouterFunction<?> around(RouterFunction<?> routes) {
        return routes.<ServerResponse>filter(this::filter);
    }

    private ServerResponse filter(ServerRequest request, HandlerFunction<?> next) throws Exception {
        try {
            return (ServerResponse) new MvcCall(router, request, next).respond();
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
        public Outcome outcome(@Nullable Object result, RequestView request) {
            return result instanceof AsyncServerResponse
                    ? new Outcome(result, null, 200, false)
                    : super.outcome(result, request);
        }

        @Override
        public @Nullable Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable {
            GatewayMvcResponses.discard(request);
            return super.fallBack(fallback, cause);
        }
    }
}
