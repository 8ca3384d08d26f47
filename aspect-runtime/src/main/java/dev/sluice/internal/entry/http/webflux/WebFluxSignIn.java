package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Mono;

/**
 * Finds whom a request signs in if it never gets past Spring Security's filters: a form login saves its user in the
 * session, and a user who is denied access is in the Reactor context. A user whom another request put in the session,
 * earlier or meanwhile, does not count, or whoever has an account could guess others' passwords.
 */
@SuppressWarnings("ReferenceEquality") // Signing in again as the same user makes an equal context.
final class WebFluxSignIn extends ServerWebExchangeDecorator {

    private static final String IN_SESSION = "SPRING_SECURITY_CONTEXT";

    private final ResponseTracker tracker;

    private WebFluxSignIn(ServerWebExchange exchange, ResponseTracker tracker) {
        super(exchange);
        this.tracker = tracker;
    }

    /** Returns the exchange to pass on. Call it before the limits run, so that they see the user at the commit. */
    static ServerWebExchange watch(ServerWebExchange exchange, ResponseTracker tracker) {
        WebFluxSignIn watched = new WebFluxSignIn(exchange, tracker);
        if (exchange.getRequest().getHeaders().getFirst(HttpHeaders.AUTHORIZATION) == null) {
            return watched;
        }
        if (HttpMethod.POST.equals(exchange.getRequest().getMethod())) {
            // The header may sign in one user, while a form guesses another's password.
            return exchange;
        }
        exchange.getResponse().beforeCommit(() -> Mono.defer(watched::noteDeniedUser));
        return watched;
    }

    @Override
    public Mono<WebSession> getSession() {
        return super.getSession().map(this::watched);
    }

    /** Spring Security changes the session's id as soon as it has saved a user there. */
    private WebSession watched(WebSession session) {
        Object before = session.getAttribute(IN_SESSION);
        return new WatchedSession(session, () -> {
            if (session.getAttributes().get(IN_SESSION) instanceof SecurityContext saved && saved != before) {
                tracker.setUser(saved.getAuthentication());
            }
        });
    }

    private Mono<Void> noteDeniedUser() {
        return tracker.awaitsSignIn() && Outcomes.ofResult(getResponse(), 200).status() == 403
                ? ReactiveSecurityContextHolder.getContext()
                        .filterWhen(context ->
                                super.getSession().map(session -> context != session.getAttribute(IN_SESSION)))
                        .doOnNext(context -> tracker.setUser(context.getAuthentication()))
                        .then()
                : Mono.empty();
    }
}
