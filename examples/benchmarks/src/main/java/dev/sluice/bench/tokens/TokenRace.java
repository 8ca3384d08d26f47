package dev.sluice.bench.tokens;

import static java.util.Objects.requireNonNull;

import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Machine;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.ConnectionProvider;

/** Replays a trace through three gateways on one Redis, against a budget of half its tokens. A mock model counts. */
public final class TokenRace {

    private static final int BYTES_PER_TOKEN = 4;

    /** How long the model takes, before the replay speeds it up. */
    private static final Duration PER_CALL = Duration.ofMillis(500);

    private static final Duration PER_OUTPUT_TOKEN = Duration.ofMillis(30);

    private static final String FIRST_EVENT = "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n";
    private static final String LAST_EVENTS =
            "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":%s,\"completion_tokens\":%s}}\n\ndata: [DONE]\n\n";

    private final HttpClient client = HttpClient.create(ConnectionProvider.builder("calls")
            .maxConnections(200)
            .pendingAcquireMaxCount(-1)
            .build());
    private final AtomicLong spent = new AtomicLong();
    private final Trace trace;
    private final boolean brief;
    private final long budget;
    private final long speedUp;
    private final int maxTokens;

    private TokenRace(Trace trace, boolean brief) {
        this.trace = trace;
        this.brief = brief;
        this.budget = trace.tokens() / 2;
        this.speedUp = Math.max(1, trace.length().toSeconds() / (brief ? 3 : 25));
        this.maxTokens = trace.longestOutput();
    }

    public static String run(Trace trace, Schedule schedule) {
        return new TokenRace(trace, schedule.equals(Schedule.SHORT)).run();
    }

    private String run() {
        DisposableServer model =
                HttpServer.create().host("127.0.0.1").handle(this::generate).bindNow();
        try (RedisServer redis = RedisServer.start();
                Child first = gateway(redis, model);
                Child second = gateway(redis, model);
                Child third = gateway(redis, model)) {
            List<String> gateways = List.of(first.greeting(), second.greeting(), third.greeting());
            warmUp(gateways);
            long reserving = replay(gateways, ModelGateway.RESERVING);
            long afterwards = replay(gateways, ModelGateway.AFTERWARDS);
            if (reserving > budget || reserving < 0.9 * budget) {
                throw new IllegalStateException("With reservations, " + reserving + " of " + budget + " were spent");
            }
            warmUp(gateways.subList(0, 1));
            return "| Charging | Tokens spent | Of the budget | Over the budget |\n| --- | --: | --: | --: |\n"
                    + spending("A reservation, then the actual cost", reserving)
                    + spending("Only afterwards", afterwards)
                    + "\n" + firstTokens(first.greeting())
                    + format(
                            "\n%,d calls at %d times their speed, ",
                            trace.calls().size(), speedUp)
                    + format("against a budget of %,d tokens. %s.", budget, Machine.describe());
        } finally {
            model.disposeNow();
        }
    }

    private Child gateway(RedisServer redis, DisposableServer model) {
        return new Child("A gateway", ModelGateway.class, redis.url(), "http://127.0.0.1:" + model.port(), "" + budget);
    }

    /** The mock model. It sends its first token at once; headers tell it the call's tokens and how long to take. */
    private Publisher<Void> generate(HttpServerRequest request, HttpServerResponse response) {
        int input = request.requestHeaders().getInt("Input", 0);
        int output = request.requestHeaders().getInt("Output", 0);
        Duration takes = Duration.parse(request.requestHeaders().get("Takes"));
        spent.addAndGet(input + output);
        Mono<String> last = Mono.just(LAST_EVENTS.formatted(input, output));
        return request.receive()
                .thenEmpty(response.header("Content-Type", "text/event-stream")
                        .sendString(
                                Flux.just(FIRST_EVENT).concatWith(takes.isZero() ? last : last.delayElement(takes))));
    }

    /** Emits, when the response has ended, the nanoseconds that its first bytes took. */
    private Mono<Long> send(String gateway, String route, Trace.Call call, Duration takes) {
        return Mono.defer(() -> {
            String body = "{\"messages\":[{\"role\":\"user\",\"content\":\"%s\"}],\"stream\":true,\"max_tokens\":%s}"
                    .formatted("x".repeat(BYTES_PER_TOKEN * call.input()), maxTokens);
            long start = System.nanoTime();
            return client.headers(headers -> headers.setInt("Input", call.input())
                            .setInt("Output", call.output())
                            .set("Takes", takes.toString()))
                    .post()
                    .uri(gateway + "/" + route)
                    .send(ByteBufFlux.fromString(Mono.just(body)))
                    .response((response, bytes) -> {
                        int status = response.status().code();
                        return status == 200 || (status == 429 && !route.equals(ModelGateway.AMPLE))
                                ? bytes.map(chunk -> System.nanoTime() - start)
                                : Flux.error(new IllegalStateException("The route " + route + " gave " + status));
                    })
                    .reduce(Math::min);
        });
    }

    private Trace.Call call(int index) {
        return trace.calls().get(index % trace.calls().size());
    }

    private void warmUp(List<String> gateways) {
        System.err.println("Warming up");
        long end = System.nanoTime() + Duration.ofSeconds(brief ? 2 : 14).toNanos();
        Flux.range(0, Integer.MAX_VALUE)
                .takeWhile(i -> System.nanoTime() < end)
                .flatMap(
                        i -> send(
                                gateways.get(i % gateways.size()),
                                i % 2 == 0 ? ModelGateway.BARE : ModelGateway.AMPLE,
                                call(i),
                                Duration.ZERO),
                        4)
                .blockLast();
    }

    /** Returns the tokens that the model spent. */
    private long replay(List<String> gateways, String route) {
        System.err.println("Replaying through the route " + route);
        spent.set(0);
        int calls = trace.calls().size();
        Flux.range(0, calls)
                .flatMap(
                        i -> {
                            Trace.Call call = call(i);
                            Duration takes = PER_CALL.plus(PER_OUTPUT_TOKEN.multipliedBy(call.output()));
                            return send(gateways.get(i % gateways.size()), route, call, takes.dividedBy(speedUp))
                                    .delaySubscription(call.at().dividedBy(speedUp));
                        },
                        calls)
                .blockLast();
        return spent.get();
    }

    private String spending(String charging, long tokens) {
        return format(
                "| %s | %,d | %.3f %% | %,d |\n",
                charging, tokens, 100.0 * tokens / budget, Math.max(0, tokens - budget));
    }

    /** The two routes take turns, one call at a time, with a pause in which the last call is settled. */
    private String firstTokens(String gateway) {
        long[] bare = new long[brief ? 50 : 1500];
        long[] limited = new long[bare.length];
        for (int i = 0; i < bare.length; i++) {
            bare[i] = firstToken(gateway, ModelGateway.BARE, call(i));
            limited[i] = firstToken(gateway, ModelGateway.AMPLE, call(i));
        }
        Arrays.sort(bare);
        Arrays.sort(limited);
        return "| Time to the first token | A bare route | With the limit | Added |\n| --- | --: | --: | --: |\n"
                + delay("Median", bare[bare.length / 2], limited[bare.length / 2])
                + delay("p90", bare[bare.length * 9 / 10], limited[bare.length * 9 / 10]);
    }

    private long firstToken(String gateway, String route, Trace.Call call) {
        LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        return requireNonNull(send(gateway, route, call, Duration.ZERO).block());
    }

    private static String delay(String measure, long bare, long limited) {
        return format("| %s, ms | %.2f | %.2f | %.2f |\n", measure, bare / 1e6, limited / 1e6, (limited - bare) / 1e6);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
