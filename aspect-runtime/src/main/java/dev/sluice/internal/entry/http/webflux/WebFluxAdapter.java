package dev.sluice.internal.entry.http.webflux;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.http.CorsHeaders;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.reactor.ReactiveRequestLookup;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Finds the request of a guarded WebFlux call, and writes rejections to its response. */
public final class WebFluxAdapter implements ReactiveRequestLookup {

    /** Found by name, since its parameter's type differs between Boot lines. */
    private static final Method LINES = ClassUtils.getMethod(HttpHeaders.class, "getOrEmpty", (Class<?>[]) null);

    final Supplier<Settings> settings;
    final ExceptionHandlerLookup exceptionHandlers;
    private final RejectionResponses rejections;

    public WebFluxAdapter(
            Supplier<Settings> settings, RejectionResponses rejections, ExceptionHandlerLookup exceptionHandlers) {
        this.exceptionHandlers = exceptionHandlers;
        this.settings = settings;
        this.rejections = rejections;
    }

    @Override
    public Mono<RequestView> in(ContextView context, Guard<Call> guard) {
        ServerWebExchange exchange = context.getOrDefault(ServerWebExchange.class, null);
        if (exchange == null) {
            return Mono.just(RequestView.NONE);
        }
        // Expose the headers now, since a refusal may be written by an advice instead of by reject().
        if (!exchange.getResponse().isCommitted()) {
            exposeHeaders(exchange.getResponse().getHeaders());
        }
        return new WebFluxRequestView(this, exchange, context).readyFor(guard);
    }

    public Mono<Void> reject(ServerWebExchange exchange, CallRejectedException rejection) {
        ServerHttpResponse response = exchange.getResponse();
        if (response.isCommitted()) {
            return Mono.error(rejection);
        }
        response.setRawStatusCode(rejection.status());
        byte[] body = rejections.render(rejection, response.getHeaders()::set);
        response.getHeaders().setContentLength(body.length);
        exposeHeaders(response.getHeaders());
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }

    /** Tracks the response, and records the connection before Spring's forwarded-header handling rewrites it. */
    public HttpHandler tracking(HttpHandler handler) {
        return (request, response) ->
                WebFluxResponseTracker.of(request, response, original(request)).around(handler);
    }

    static void exposeHeaders(HttpHeaders headers) {
        if (headers.getFirst(CorsHeaders.ALLOW_ORIGIN) != null
                && !lines(headers, CorsHeaders.EXPOSE_HEADERS).contains(CorsHeaders.HEADERS)) {
            headers.add(CorsHeaders.EXPOSE_HEADERS, CorsHeaders.HEADERS);
        }
    }

    OriginalRequest original(ServerHttpRequest request) {
        return new OriginalRequest(
                request, lines(request.getHeaders(), settings.get().addresses().header()));
    }

    @SuppressWarnings("unchecked")
    static List<String> lines(HttpHeaders headers, String name) {
        return headers.getFirst(name) == null
                ? List.of()
                : new ArrayList<>((List<String>) requireNonNull(ReflectionUtils.invokeMethod(LINES, headers, name)));
    }
}
