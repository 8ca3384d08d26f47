package dev.sluice.bench.methods;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import io.github.bucket4j.Bucket;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.RateLimiterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.springframework.boot.WebApplicationType;

/** Races limiters in memory, as plain code calls them. The peers' keys are in maps that never forget one. */
public final class LimiterRace {

    private static final int AMPLE = 100_000_000;

    private record Work(String title, boolean oneKey, int threads) {}

    private record Library(String name, Predicate<String> limiter) implements Contender {
        @Override
        public void close() {}
    }

    private LimiterRace() {}

    public static String run(Schedule schedule) {
        try (var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.SLUICE),
                List.of(),
                "sluice.store=memory",
                "sluice.limits.code.algo=token-bucket",
                "sluice.limits.code.rate=" + AMPLE + "/s")) {
            Limiter sluice = context.getBean(Limiters.class).get("code");
            Map<String, Bucket> buckets = new ConcurrentHashMap<>();
            RateLimiterRegistry registry = RateLimiterRegistry.of(RateLimiterConfig.custom()
                    .limitForPeriod(AMPLE)
                    .limitRefreshPeriod(Duration.ofSeconds(1))
                    .timeoutDuration(Duration.ZERO)
                    .build());
            List<Library> libraries = List.of(
                    new Library("Sluice", key -> sluice.tryAcquire(key).allowed()),
                    new Library(
                            "Bucket4j",
                            key -> buckets.computeIfAbsent(key, same -> bucket())
                                    .tryConsume(1)),
                    new Library("Resilience4j", key -> registry.rateLimiter(key).acquirePermission()));
            List<Work> works =
                    List.of(new Work("1,024 keys, one thread", false, 1), new Work("One key, four threads", true, 4));
            return schedule.run(works, libraries, LimiterRace::heat).toMarkdown();
        }
    }

    private static Bucket bucket() {
        return Bucket.builder()
                .addLimit(limit -> limit.capacity(AMPLE).refillGreedy(AMPLE, Duration.ofSeconds(1)))
                .build();
    }

    private static List<Score> heat(Work work, Library library, Duration length) {
        return MethodBenchmark.run(
                work.title,
                key -> {
                    if (!library.limiter.test(work.oneKey ? "user" : key)) {
                        throw new IllegalStateException(library.name + " refused a call");
                    }
                    return key;
                },
                work.threads,
                length);
    }
}
