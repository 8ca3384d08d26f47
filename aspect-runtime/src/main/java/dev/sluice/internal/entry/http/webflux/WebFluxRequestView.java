package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.config.address.RequestOrigin;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.entry.http.ExceptionStatusPredictor;
import dev.sluice.internal.entry.http.HttpRequestView;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.RequestCharges;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** The request of a WebFlux exchange. */
public class WebFluxRequestView extends HttpRequestView {

    private static final String MAPPING = "org.springframework.web.reactive.HandlerMapping.";

    protected final ServerWebExchange exchange;
    private final WebFluxAdapter exchanges;
    private final ContextView context;
    private @Nullable Principal user;

    protected WebFluxRequestView(WebFluxAdapter exchanges, ServerWebExchange exchange, ContextView context) {
        super(exchanges.settings.get().addresses());
        this.exchanges = exchanges;
        this.exchange = exchange;
        this.context = context;
    }

    /** Emits this view once the user has been loaded, if the guard needs that. */
    public final Mono<RequestView> readyFor(Guard<Call> guard) {
        return guard.needs().user()
                ? userOf(exchange).doOnNext(principal -> user = principal).thenReturn(this)
                : Mono.just(this);
    }

    /** Anonymous means no user, as on a servlet request. */
    static Mono<Principal> userOf(ServerWebExchange exchange) {
        return exchange.getPrincipal()
                .filter(principal -> !principal.getClass().getSimpleName().equals("AnonymousAuthenticationToken"));
    }

    @Override
    public final Admission report(Admission admission) {
        List<LimitStatus> limits = admission.limits();
        return limits.isEmpty() ? admission : chargesOrNew().add(admission, limits);
    }

    @Override
    protected final @Nullable RequestCharges charges() {
        return exchange.getAttribute(RequestCharges.ATTRIBUTE);
    }

    final RequestCharges chargesOrNew() {
        return (RequestCharges) exchange.getAttributes().computeIfAbsent(RequestCharges.ATTRIBUTE, key -> newCharges());
    }

    @Override
    public final int status() {
        return Outcomes.ofResult(exchange.getResponse(), 200).status();
    }

    @Override
    protected final @Nullable ResponseTracker response() {
        return context.getOrDefault(WebFluxResponseTracker.class, null);
    }

    @Override
    public final boolean isMappedTo(Method method, Object bean) {
        return ExceptionHandlerLookup.isMappedTo(mapped(), method, bean);
    }

    @Override
    protected final @Nullable ExceptionStatusPredictor exceptionStatusOf(Throwable exception) {
        return exchange.getResponse().isCommitted()
                ? null
                : exchanges.exceptionHandlers.find(exception, mapped(), List.of(exchange, exchange.getRequest()));
    }

    private @Nullable Object mapped() {
        return exchange.getAttribute(MAPPING + "bestMatchingHandler");
    }

    /** The headers are written just before the commit, so that an upstream's own can be merged in. */
    private RequestCharges newCharges() {
        RequestCharges charges = new RequestCharges(exchanges.settings.get().headers());
        ServerHttpResponse response = exchange.getResponse();
        response.beforeCommit(() -> {
            HttpHeaders headers = response.getHeaders();
            charges.headers.write(name -> WebFluxAdapter.lines(headers, name), headers::set);
            WebFluxAdapter.exposeHeaders(headers);
            return Mono.empty();
        });
        return charges;
    }

    @Override
    protected final RequestOrigin origin(String forwardedHeader) {
        return context.<WebFluxResponseTracker>getOrEmpty(WebFluxResponseTracker.class)
                .map(tracker -> tracker.original)
                .orElseGet(() -> exchanges.original(exchange.getRequest()))
                .origin();
    }

    @Override
    protected final @Nullable Principal user() {
        return user;
    }

    @Override
    protected final String method() {
        return String.valueOf(exchange.getRequest().getMethod());
    }

    @Override
    protected final String rawPath() {
        return exchange.getRequest().getPath().pathWithinApplication().value();
    }

    @Override
    protected final @Nullable String rawQuery() {
        return exchange.getRequest().getURI().getRawQuery();
    }

    @Override
    protected final List<String> headerNames() {
        List<String> names = new ArrayList<>();
        exchange.getRequest().getHeaders().forEach((name, values) -> names.add(name));
        return names;
    }

    @Override
    protected final List<String> headers(String name) {
        return WebFluxAdapter.lines(exchange.getRequest().getHeaders(), name);
    }

    @Override
    protected @Nullable Object route() {
        return exchange.getAttribute(MAPPING + "bestMatchingPattern");
    }

    @Override
    protected @Nullable Object pathVariables() {
        return exchange.getAttribute(MAPPING + "uriTemplateVariables");
    }
}
