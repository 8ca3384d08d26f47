package dev.sluice.internal.entry.http.webflux;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.method.GuardedRouter;
import dev.sluice.internal.entry.method.RouterCall;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/** Guards a WebFlux router function. Renders rejections itself, as a gateway route does. */
public record WebFluxRouterFilter(GuardedRouter router, RejectionResponses rejections) {

    public RouterFunction<?> around(RouterFunction<?> routes) {
        return routes.<ServerResponse>filter(this::filter);
    }

    private Mono<ServerResponse> filter(ServerRequest request, HandlerFunction<?> next) {
        return Mono.fromCallable(new RouterCall(router, request, () -> next.handle(request))::respond)
                .flatMap(respond -> ((Mono<?>) respond).cast(ServerResponse.class))
                .onErrorResume(CallRejectedException.class, this::reject);
    }

    private Mono<ServerResponse> reject(CallRejectedException rejection) {
        ServerResponse.BodyBuilder response = ServerResponse.status(rejection.status());
        return response.bodyValue(rejections.render(rejection, response::header));
    }
}
