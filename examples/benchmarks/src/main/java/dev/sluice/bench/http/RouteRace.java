package dev.sluice.bench.http;

import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.bench.http.GatewayApp.Work;
import dev.sluice.redis.RedisServer;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executor;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.http.server.reactive.MockServerHttpResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.resources.LoopResources;

/**
 * Races breakers on a route. Requests go through the whole gateway, on one event loop, but through no socket, whose noise
 * would drown so small a cost.
 */
public final class RouteRace {

    private static final int IN_FLIGHT = 64;
    private static final Duration PAST_THE_TIMEOUT = Duration.ofMillis(1300);
    private static final URI ROOT = URI.create("http://127.0.0.1/");
    private static final InetSocketAddress PEER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 50_000);
    private static final Executor LOOP =
            LoopResources.create("race", 1, true).onServer(false).next();

    static class WithUpstream extends GatewayApp.Beans {

        @Bean
        GlobalFilter upstream() {
            return (exchange, chain) -> exchange.getRequest().getMethod().equals(HttpMethod.HEAD)
                    ? Mono.delay(PAST_THE_TIMEOUT).then()
                    : nextTurn();
        }
    }

    private final GatewayApp stock;
    private double bare;

    private RouteRace(GatewayApp stock) {
        this.stock = stock;
    }

    public static String run(Schedule schedule) {
        try (RedisServer redis = RedisServer.start();
                GatewayApp sluice = new GatewayApp(true, redis.url(), "no://op", WithUpstream.class);
                GatewayApp stock = new GatewayApp(false, redis.url(), "no://op", WithUpstream.class)) {
            List<Work> works = List.of(Work.BARE, Work.BREAKER, Work.TIMEOUT);
            works.forEach(work -> List.of(sluice, stock).forEach(gateway -> requireTimedAsAsked(work, gateway)));
            return schedule.warmingFor(3)
                    .run(works, List.of(sluice, stock), new RouteRace(stock)::heat)
                    .toMarkdown();
        }
    }

    /** Time is added to the same round's bare route in the gateway that has no Sluice in it. */
    private List<Score> heat(Work work, GatewayApp gateway, Duration length) {
        gateway.choose(work);
        var breakers = gateway.context.getBean(CircuitBreakerRegistry.class);
        breakers.getAllCircuitBreakers().forEach(CircuitBreaker::reset);
        double nanos = nanosPerRequest(gateway.context.getBean(HttpHandler.class), length);
        if (work == Work.BARE) {
            bare = gateway.equals(stock) ? nanos : bare;
            return List.of(Score.cost("A bare route: ns", nanos));
        }
        var breaker = breakers.find(work.name().toLowerCase(Locale.ROOT)).orElseThrow();
        if (breaker.getMetrics().getNumberOfSuccessfulCalls() == 0) {
            throw new IllegalStateException("The breaker of " + gateway.name() + " saw no call");
        }
        String title = work == Work.BREAKER ? "A breaker" : "A breaker with a timeout";
        return List.of(Score.cost(title + ": ns added", nanos - bare));
    }

    private static double nanosPerRequest(HttpHandler handler, Duration length) {
        long start = System.nanoTime();
        long requests = Flux.range(0, IN_FLIGHT)
                .flatMap(client -> nextTurn()
                        .then(Mono.defer(() -> request(handler)))
                        .repeat(() -> System.nanoTime() - start < length.toNanos()))
                .count()
                .subscribeOn(Schedulers.fromExecutor(LOOP))
                .blockOptional()
                .orElseThrow();
        return (double) (System.nanoTime() - start) / requests;
    }

    private static Mono<Boolean> request(HttpHandler handler) {
        var request = MockServerHttpRequest.method(HttpMethod.GET, ROOT).remoteAddress(PEER);
        var response = new MockServerHttpResponse();
        return handler.handle(request.build(), response).then(Mono.fromSupplier(() -> {
            if (response.getStatusCode() != null) {
                throw new IllegalStateException("The gateway answered " + response.getStatusCode() + " itself");
            }
            return true;
        }));
    }

    /** Requests and upstreams' answers each begin a turn of the loop, as they would coming from a socket. */
    private static Mono<Void> nextTurn() {
        return Mono.create(sink -> LOOP.execute(sink::success));
    }

    /** The upstream is slow to answer HEAD. */
    private static void requireTimedAsAsked(Work work, GatewayApp gateway) {
        gateway.choose(work);
        var response = new MockServerHttpResponse();
        gateway.context
                .getBean(HttpHandler.class)
                .handle(MockServerHttpRequest.head(ROOT.toString()).build(), response)
                .block();
        if (HttpStatus.GATEWAY_TIMEOUT.equals(response.getStatusCode()) != (work == Work.TIMEOUT)) {
            throw new IllegalStateException(gateway.name() + " answered " + response.getStatusCode() + " in " + work);
        }
    }
}
