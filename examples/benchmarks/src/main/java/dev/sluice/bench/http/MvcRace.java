package dev.sluice.bench.http;

import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import java.util.List;

/** Races limits on Redis in a Tomcat application. Time is added to a bare handler in the same process. */
public final class MvcRace {

    private record Handler(String name, Child server, String path) implements Contender {
        @Override
        public void close() {
            server.close();
        }
    }

    private MvcRace() {}

    public static String run(Schedule schedule) {
        try (RedisServer redis = RedisServer.start();
                Child sluice = new Child("Sluice", MvcApp.class, "sluice", redis.url());
                Child bucket4j = new Child("Bucket4j", MvcApp.class, "bucket4j", redis.url())) {
            List<Handler> handlers = List.of(
                    new Handler("Sluice", sluice, "/annotated"),
                    new Handler("Sluice by path", sluice, "/by-path"),
                    new Handler("Bucket4j starter: annotation, Jedis", bucket4j, "/annotated"),
                    new Handler("Filter, Jedis", bucket4j, "/jedis"),
                    new Handler("Filter, Lettuce", bucket4j, "/lettuce"));
            return schedule.forServers()
                    .run(List.of(redis), handlers, MvcRace::heat)
                    .toMarkdown();
        }
    }

    private static List<Score> heat(RedisServer redis, Handler handler, Duration length) {
        double bare = Wrk.run(handler.server.greeting() + "/bare", 10_000, length)
                .allAdmitted()
                .micros();
        redis.cli("FLUSHALL");
        Wrk seen = Wrk.run(handler.server.greeting() + handler.path, 10_000, length)
                .allAdmitted();
        seen.leftKeysIn(redis);
        return List.of(
                Score.cost("A bare handler: µs", bare),
                Score.cost("A limit on Redis: µs added", seen.micros() - bare),
                Score.cost("A limit on Redis: p99, ms", seen.p99Millis()));
    }
}
