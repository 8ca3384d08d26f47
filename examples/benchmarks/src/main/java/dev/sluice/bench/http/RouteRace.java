package dev.sluice.bench.http;

import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.bench.harness.Scoreboard;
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
import java.util.StringJoiner;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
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
 * would drown so small a cost. Each round has a new JVM: within one, either gateway can be a microsecond ahead in every
 * heat, which is as much as a breaker adds.
 */
public final class RouteRace {

    private static final List<Work> WORKS = List.of(Work.BARE, Work.BREAKER, Work.TIMEOUT);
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

    private RouteRace() {}

    public static String run(Schedule schedule) {
        Scoreboard board = new Scoreboard(List.of(GatewayApp.name(true), GatewayApp.name(false)));
        String warmUp = schedule.warmUp().multipliedBy(3).toString();
        try (RedisServer redis = RedisServer.start()) {
            for (int round = 1; round <= schedule.rounds(); round++) {
                System.err.println("Round " + round + " of " + schedule.rounds());
                try (Child jvm = new Child(
                        "The round's JVM",
                        RouteRace.class,
                        redis.url(),
                        warmUp,
                        schedule.heat().toString())) {
                    score(
                            Stream.of(jvm.greeting().split(" "))
                                    .map(Double::valueOf)
                                    .toList(),
                            board);
                }
            }
        }
        return board.toMarkdown();
    }

    /** Time is added to the same round's bare route in the gateway that has no Sluice in it. */
    private static void score(List<Double> nanos, Scoreboard board) {
        double bare = nanos.get(1);
        for (int i = 0; i < nanos.size(); i++) {
            Score score = switch (WORKS.get(i / 2)) {
                case BREAKER -> Score.cost("A breaker: ns added", nanos.get(i) - bare);
                case TIMEOUT -> Score.cost("A breaker with a timeout: ns added", nanos.get(i) - bare);
                default -> Score.cost("A bare route: ns", nanos.get(i));
            };
            board.add(GatewayApp.name(i % 2 == 0), score);
        }
    }

    /** @param args Redis's URL, and the lengths of a warm-up and of a heat */
    public static void main(String[] args) {
        List<GatewayApp> gateways = Stream.of(true, false)
                .map(sluice -> new GatewayApp(sluice, args[0], "no://op", WithUpstream.class))
                .toList();
        WORKS.forEach(work -> gateways.forEach(gateway -> requireTimedAsAsked(work, gateway)));
        var unused = round(gateways, Duration.parse(args[1]));
        Child.serve(round(gateways, Duration.parse(args[2])), order -> {});
    }

    /** The nanoseconds for a request, between spaces: for each work, in Sluice's gateway and then in the other. */
    private static String round(List<GatewayApp> gateways, Duration length) {
        StringJoiner nanos = new StringJoiner(" ");
        WORKS.forEach(work -> gateways.forEach(gateway -> nanos.add(String.valueOf(heat(work, gateway, length)))));
        return nanos.toString();
    }

    private static double heat(Work work, GatewayApp gateway, Duration length) {
        gateway.choose(work);
        var breakers = gateway.context.getBean(CircuitBreakerRegistry.class);
        breakers.getAllCircuitBreakers().forEach(CircuitBreaker::reset);
        // Nobody pays for another's garbage.
        System.gc();
        double nanos = nanosPerRequest(gateway.context.getBean(HttpHandler.class), length);
        if (work != Work.BARE
                && breakers.find(work.name().toLowerCase(Locale.ROOT))
                                .orElseThrow()
                                .getMetrics()
                                .getNumberOfSuccessfulCalls()
                        == 0) {
            throw new IllegalStateException("The breaker of " + gateway.name() + " saw no call");
        }
        return nanos;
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
