package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/**
 * Finds whom a request signs in if it never gets past Spring Security's filters: a form login leaves its user in the
 * session, and a user who is denied access is in the Reactor context. One that the session had before does not count,
 * or whoever has an account could guess others' passwords.
 */
final class WebFluxSignIn {

    private static final String IN_SESSION = "SPRING_SECURITY_CONTEXT";

    private WebFluxSignIn() {}

    /** Subscribe before the limits run, so that the user is known when they see the response. */
    @SuppressWarnings("ReferenceEquality") // Signing in again as the same user makes an equal context.
    static Mono<Void> watch(ServerWebExchange exchange, ResponseTracker tracker) {
        return exchange.getSession()
                .doOnNext(session -> {
                    Object before = session.getAttribute(IN_SESSION);
                    exchange.getResponse()
                            .beforeCommit(() -> Mono.defer(
                                            () -> tracker.awaitsSignIn() ? current(exchange, session) : Mono.empty())
                                    .filter(context -> context != before && context.getAuthentication() != null)
                                    .doOnNext(context -> tracker.setUser(context.getAuthentication()))
                                    .then());
                })
                .then();
    }

    private static Mono<SecurityContext> current(ServerWebExchange exchange, WebSession session) {
        return Outcomes.ofResult(exchange.getResponse(), 200).status() == 403
                ? ReactiveSecurityContextHolder.getContext()
                : Mono.justOrEmpty(session.<Object>getAttribute(IN_SESSION)).ofType(SecurityContext.class);
    }
}
