package dev.sluice.bench.http;

import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.bench.harness.Scoreboard;
import dev.sluice.bench.http.GatewayApp.Work;
import dev.sluice.internal.redis.RedisServer;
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

    /** What a round's JVM reports of one heat. */
    private record Timing(Work work, String gateway, double nanos) {
        static Timing parse(String text) {
            String[] fields = text.split(",", 3);
            return new Timing(Work.valueOf(fields[0]), fields[1], Double.parseDouble(fields[2]));
        }

        String text() {
            return work + "," + gateway + "," + nanos;
        }
    }

    private RouteRace() {}

    public static String run(Schedule schedule) {
        Scoreboard board = new Scoreboard(List.of(GatewayApp.name(true), GatewayApp.name(false)));
        String warmUp = schedule.warmUp().multipliedBy(3).toString();
        String heat = schedule.heat().toString();
        try (RedisServer redis = RedisServer.start()) {
            for (int round = 1; round <= schedule.rounds(); round++) {
                System.err.println("Round " + round + " of " + schedule.rounds());
                String sluiceFirst = String.valueOf(round % 2 == 1);
                try (Child jvm =
                        new Child("The round's JVM", RouteRace.class, redis.url(), warmUp, heat, sluiceFirst)) {
                    score(
                            Stream.of(jvm.greeting().split(";"))
                                    .map(Timing::parse)
                                    .toList(),
                            board);
                }
            }
        }
        return board.toMarkdown();
    }

    /** Time is added to the same round's bare route in the gateway that has no Sluice in it. */
    private static void score(List<Timing> round, Scoreboard board) {
        double bare = round.stream()
                .filter(timing -> timing.work == Work.BARE && timing.gateway.equals(GatewayApp.name(false)))
                .findFirst()
                .orElseThrow()
                .nanos;
        for (Timing timing : round) {
            Score score = switch (timing.work) {
                case BREAKER -> Score.cost("A breaker: ns added", timing.nanos - bare);
                case TIMEOUT -> Score.cost("A breaker with a timeout: ns added", timing.nanos - bare);
                default -> Score.cost("A bare route: ns", timing.nanos);
            };
            board.add(timing.gateway, score);
        }
    }

    /** @param args Redis's URL, the lengths of a warm-up and of a heat, and whether Sluice goes first */
    public static void main(String[] args) {
        boolean sluiceFirst = Boolean.parseBoolean(args[3]);
        try (GatewayApp first = new GatewayApp(sluiceFirst, args[0], "no://op", WithUpstream.class);
                GatewayApp second = new GatewayApp(!sluiceFirst, args[0], "no://op", WithUpstream.class)) {
            List<GatewayApp> gateways = List.of(first, second);
            WORKS.forEach(work -> gateways.forEach(gateway -> requireTimedAsAsked(work, gateway)));
            var unused = round(gateways, Duration.parse(args[1]));
            Child.serve(round(gateways, Duration.parse(args[2])), order -> {});
        }
    }

    private static String round(List<GatewayApp> gateways, Duration length) {
        StringJoiner timings = new StringJoiner(";");
        for (Work work : WORKS) {
            for (GatewayApp gateway : gateways) {
                timings.add(new Timing(work, gateway.name(), heat(work, gateway, length)).text());
            }
        }
        return timings.toString();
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
