package dev.sluice.webflux;

import dev.sluice.CallRejectedException;
import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.Cors;
import dev.sluice.http.Rejections;
import dev.sluice.pipeline.Guard;
import dev.sluice.reactor.ContextCaller;
import dev.sluice.settings.Settings;
import dev.sluice.web.ExceptionHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Reads exchanges and answers them. */
public final class Exchanges implements ContextCaller {

    final Supplier<Settings> settings;
    final ExceptionHandlers exceptionHandlers;
    private final Rejections rejections;

    Exchanges(Supplier<Settings> settings, Rejections rejections, ExceptionHandlers exceptionHandlers) {
        this.exceptionHandlers = exceptionHandlers;
        this.settings = settings;
        this.rejections = rejections;
    }

    @Override
    public Mono<Caller> in(ContextView context, Guard<Call> guard) {
        ServerWebExchange exchange = context.getOrDefault(ServerWebExchange.class, null);
        if (exchange == null) {
            return Mono.just(Caller.NOBODY);
        }
        // An advice may write the refusal, so this cannot wait for one.
        if (!exchange.getResponse().isCommitted()) {
            exposeHeaders(exchange.getResponse().getHeaders());
        }
        return new ExchangeCaller(this, exchange, context).readyFor(guard);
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

    /** Notes the connection before Spring's handling of forwarded headers can rewrite it, and follows the response. */
    HttpHandler watching(HttpHandler handler) {
        return (request, response) ->
                ExchangeWatcher.of(request, response, original(request)).around(handler);
    }

    /** Lets another origin's scripts read the quota and the wait, if CORS has allowed that origin. */
    static void exposeHeaders(HttpHeaders headers) {
        if (headers.getFirst(Cors.ALLOW_ORIGIN) != null
                && !lines(headers, Cors.EXPOSE_HEADERS).contains(Cors.HEADERS)) {
            headers.add(Cors.EXPOSE_HEADERS, Cors.HEADERS);
        }
    }

    Original original(ServerHttpRequest request) {
        return new Original(
                request, lines(request.getHeaders(), settings.get().addresses().header()));
    }

    /** {@code HttpHeaders.get} does not link on every Boot line. */
    static List<String> lines(HttpHeaders headers, String name) {
        if (headers.getFirst(name) == null) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(1);
        headers.forEach((key, values) -> {
            if (lines.isEmpty() && key.equalsIgnoreCase(name)) {
                lines.addAll(values);
            }
        });
        return lines;
    }
}
