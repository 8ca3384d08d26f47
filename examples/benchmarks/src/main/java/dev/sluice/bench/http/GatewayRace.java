package dev.sluice.bench.http;

import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.bench.http.GatewayApp.Work;
import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Races Sluice's route filters against the gateway's own, each in its own process, on one Redis and one upstream. */
public final class GatewayRace {

    private final RedisServer redis;
    private final Child byPath;
    private final Child stock;
    private double bare;

    private GatewayRace(RedisServer redis, Child byPath, Child stock) {
        this.redis = redis;
        this.byPath = byPath;
        this.stock = stock;
    }

    public static String run(Schedule schedule) {
        DisposableServer upstream = HttpServer.create()
                .host("127.0.0.1")
                .handle((request, response) -> response.sendString(Mono.just("ok")))
                .bindNow();
        String url = "http://127.0.0.1:" + upstream.port();
        try (RedisServer redis = RedisServer.start();
                Child sluice = new Child(GatewayApp.name(true), GatewayApp.class, "sluice", redis.url(), url);
                Child byPath = new Child("Sluice by path", GatewayApp.class, "paths", redis.url(), url);
                Child stock = new Child(GatewayApp.name(false), GatewayApp.class, "stock", redis.url(), url)) {
            return schedule.forServers()
                    .run(
                            List.of(Work.BARE, Work.LIMIT, Work.FLOOD),
                            List.of(sluice, byPath, stock),
                            new GatewayRace(redis, byPath, stock)::heat)
                    .toMarkdown();
        } finally {
            upstream.disposeNow();
        }
    }

    /** Time is added to the same round's bare route in the gateway that has no Sluice in it. */
    private List<Score> heat(Work work, Child gateway, Duration length) {
        if (gateway.equals(byPath) && work != Work.FLOOD) {
            return List.of();
        }
        gateway.order((gateway.equals(byPath) ? Work.BARE : work).name());
        redis.cli("FLUSHALL");
        Wrk seen = Wrk.run(gateway.greeting(), work == Work.FLOOD ? 1 : 10_000, length);
        if (work == Work.LIMIT) {
            seen.leftKeysIn(redis);
        }
        if (work == Work.FLOOD) {
            seen.admitted(
                    GatewayApp.FLOOD_RATE * length.toSeconds() - 1, GatewayApp.FLOOD_RATE * (length.toSeconds() + 2));
            Wrk.requireTooManyRequests(gateway.greeting());
            return List.of(Score.rate("Flood of 429s: answers/s", 1e6 / seen.micros()));
        }
        double micros = seen.allAdmitted().micros();
        if (work == Work.BARE) {
            bare = gateway.equals(stock) ? micros : bare;
            return List.of(Score.cost("A bare route: µs", micros));
        }
        return List.of(
                Score.cost("A limit on Redis: µs added", micros - bare),
                Score.cost("A limit on Redis: p99, ms", seen.p99Millis()));
    }
}
