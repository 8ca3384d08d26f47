package dev.sluice.internal.gateway.tokens;

import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR;
import static org.springframework.cloud.gateway.support.ServerWebExchangeUtils.GATEWAY_REQUEST_URL_ATTR;

import dev.sluice.internal.config.expression.Tokens;
import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.entry.http.Outcomes;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.support.NotFoundException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.http.client.HttpClientResponse;

/**
 * The tokens of one exchange. It is an attribute of the exchange, so all stages of a route, its retries and its
 * fallback's route share it. The usage is that of the last attempt. Any thread may read it, so fields are volatile.
 */
public final class ModelCall implements Tokens {

    private static final String ATTRIBUTE = ModelCall.class.getName();

    /** Failures that happen before any of the request is sent. */
    private static final List<Class<?>> UNREACHED = List.of(
            ConnectException.class,
            NoRouteToHostException.class,
            UnknownHostException.class,
            SSLHandshakeException.class,
            NotFoundException.class);

    private final AtomicLong requestBytes = new AtomicLong();

    /** Zero until the request has been estimated. */
    private volatile long estimate;

    private volatile boolean readsUsage;
    private volatile @Nullable ResponseReader response;
    private volatile boolean unsent;

    private ModelCall() {}

    /** Null unless a limit that the request has met reads tokens. */
    public static @Nullable ModelCall of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    /** Runs a stage of a route whose limits read the estimate, the usage or both. */
    public static Mono<Void> around(
            ServerWebExchange exchange,
            boolean needsEstimate,
            boolean needsUsage,
            Function<ServerWebExchange, Mono<Void>> stage) {
        ModelCall call = (ModelCall) exchange.getAttributes().computeIfAbsent(ATTRIBUTE, name -> new ModelCall());
        call.readsUsage = call.readsUsage || needsUsage;
        return needsEstimate && call.estimate == 0 ? call.estimating(exchange, stage) : stage.apply(exchange);
    }

    private Mono<Void> estimating(ServerWebExchange exchange, Function<ServerWebExchange, Mono<Void>> stage) {
        RequestEstimator estimator =
                new RequestEstimator(exchange.getRequest().getHeaders().getContentLength());
        if (!estimator.wantsMore()) {
            estimate = estimator.estimate();
            return stage.apply(exchange);
        }
        return Mono.using(
                () -> new ReadAheadRequest(
                        exchange.getRequest(), exchange.getResponse().bufferFactory(), estimator),
                request -> request.readAhead().flatMap(tokens -> {
                    estimate = tokens;
                    return stage.apply(exchange.mutate().request(request).build());
                }),
                ReadAheadRequest::release);
    }

    /** Runs the rest of the route, and reads the usage from its response if a limit needs that. */
    public static Mono<Void> proceed(ServerWebExchange exchange, GatewayFilterChain chain) {
        ModelCall call = of(exchange);
        return call == null || !call.readsUsage ? chain.filter(exchange) : call.attempt(exchange, chain);
    }

    private Mono<Void> attempt(ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.defer(() -> {
                    response = null;
                    unsent = false;
                    ServerHttpRequest request = measured(askingForReadableResponse(exchange.getRequest()));
                    return chain.filter(exchange.mutate().request(request).build());
                })
                .doOnSuccess(done -> returned(exchange))
                .doOnError(error -> failed(exchange, error));
    }

    private static ServerHttpRequest askingForReadableResponse(ServerHttpRequest request) {
        List<String> accepted = request.getHeaders().getValuesAsList(HttpHeaders.ACCEPT_ENCODING);
        String readable = ResponseReader.readableEncodings(accepted);
        return accepted.isEmpty() || readable.equals(String.join(", ", accepted))
                ? request
                : request.mutate()
                        .headers(headers -> headers.set(HttpHeaders.ACCEPT_ENCODING, readable))
                        .build();
    }

    /** Notes the body's size, from which the input is estimated if the upstream does not report it. */
    private ServerHttpRequest measured(ServerHttpRequest request) {
        long announced = request.getHeaders().getContentLength();
        if (announced >= 0) {
            requestBytes.accumulateAndGet(announced, Math::max);
            return request;
        }
        return new ServerHttpRequestDecorator(request) {
            @Override
            public Flux<DataBuffer> getBody() {
                return Flux.defer(() -> {
                    AtomicLong read = new AtomicLong();
                    return getDelegate()
                            .getBody()
                            .doOnNext(chunk -> requestBytes.accumulateAndGet(
                                    read.addAndGet(chunk.readableByteCount()), Math::max));
                });
            }
        };
    }

    private void returned(ServerWebExchange exchange) {
        if (exchange.getAttribute(CLIENT_RESPONSE_CONN_ATTR) instanceof Connection upstream
                && exchange.getAttribute(CLIENT_RESPONSE_ATTR) instanceof HttpClientResponse head) {
            if (!(upstream instanceof TappedConnection)) {
                String coding = String.join(",", head.responseHeaders().getAll(HttpHeaders.CONTENT_ENCODING));
                ResponseReader reader = new ResponseReader(head.status().code(), coding);
                response = reader;
                exchange.getAttributes().put(CLIENT_RESPONSE_CONN_ATTR, new TappedConnection(upstream, reader));
            }
        } else if (!wasRouted(exchange)
                && Outcomes.ofResult(exchange.getResponse(), 200).status() >= 400) {
            refused();
        }
    }

    private void failed(ServerWebExchange exchange, Throwable error) {
        if (!wasRouted(exchange)
                || Throwables.causes(error)
                        .anyMatch(cause -> UNREACHED.stream().anyMatch(type -> type.isInstance(cause)))) {
            refused();
        }
    }

    /** The gateway works out the upstream's URL after the route's filters have let the request pass. */
    private static boolean wasRouted(ServerWebExchange exchange) {
        return exchange.getAttribute(GATEWAY_REQUEST_URL_ATTR) != null;
    }

    /** Records that this attempt never reached the model, so it costs nothing. */
    public void refused() {
        unsent = true;
    }

    private @Nullable Usage usage() {
        ResponseReader reader = response;
        if (reader != null) {
            return reader.usage(TokenCounts.ofBytes(requestBytes.get()));
        }
        return unsent ? Usage.NONE : null;
    }

    @Override
    public long getEstimate() {
        return estimate;
    }

    @Override
    public @Nullable Long getInput() {
        Usage usage = usage();
        return usage == null ? null : usage.input();
    }

    @Override
    public @Nullable Long getOutput() {
        Usage usage = usage();
        return usage == null ? null : usage.output();
    }

    @Override
    public @Nullable Long getTotal() {
        Usage usage = usage();
        return usage == null ? null : usage.total();
    }

    @Override
    public boolean isFinal() {
        Usage usage = usage();
        return usage != null && usage.isFinal();
    }
}
