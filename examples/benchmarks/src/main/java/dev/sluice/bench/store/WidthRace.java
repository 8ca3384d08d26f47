package dev.sluice.bench.store;

import static java.util.Objects.requireNonNull;

import dev.sluice.RateLimitExceededException;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ReflectionUtils;

/**
 * Times annotated methods on Redis, changing one thing at a time from the first row: a token bucket that nobody uses up,
 * on a method that returns a future, over 10,000 keys.
 */
public final class WidthRace {

    private static final String KEY_BYTES =
            "local sum = 0 for i = 1, 100 do sum = sum + redis.call('MEMORY', 'USAGE', redis.call('RANDOMKEY')) end return sum / 100";

    private static final List<String> USERS = Workload.uniform(10_000);

    private final RedisServer redis;
    private final List<Variation> rows = new ArrayList<>();
    private final List<ConfigurableApplicationContext> applications = new ArrayList<>();

    private WidthRace(RedisServer redis) {
        this.redis = redis;
    }

    public static String run(Schedule schedule) {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RedisServer redis = RedisServer.start();
                Limiter near = Bucket4jLimiter.batching(redis.url(), false)) {
            WidthRace race = new WidthRace(redis);
            Service plain = race.start("token-bucket", Workload.AMPLE);
            race.add("Token bucket", USERS, plain::stage);
            race.add("… Bucket4j, with no annotation", USERS, peer(near));
            for (String algorithm : List.of("Sliding window", "Fixed window", "Leaky bucket")) {
                race.add(algorithm, USERS, race.start(algorithm, Workload.AMPLE)::stage);
            }
            race.add("Three stacked limits", USERS, plain::stacked);
            race.add("A tier", USERS, plain::tiered);
            race.add("`Mono`", USERS, key -> plain.mono(key).toFuture());
            race.addBlocking("200 blocking threads", plain::blocking, threads);
            Function<String, CompletableFuture<Boolean>> bucket4j = peer(near);
            race.addBlocking(
                    "… Bucket4j, on 200 threads", key -> bucket4j.apply(key).join(), threads);
            virtualThreads().ifPresent(virtual -> race.addBlocking("200 virtual threads", plain::blocking, virtual));
            race.add("One hot key", Workload.uniform(1), plain::stage);
            race.add("100 hot keys", Workload.uniform(100), plain::stage);
            for (int limit : List.of(10, 1000, 1_000_000_000)) {
                Service sliding = race.start("sliding-window", limit);
                race.rows.add(new Variation(
                        String.format(Locale.ROOT, "Sliding window of %,d/s", limit),
                        USERS,
                        limit,
                        key -> sliding.stage(key).exceptionally(WidthRace::refused),
                        null));
            }
            try {
                return schedule.run(List.of(redis), race.rows, WidthRace::heat).toMarkdownByContender();
            } finally {
                race.applications.forEach(ConfigurableApplicationContext::close);
            }
        } finally {
            threads.shutdown();
        }
    }

    private static List<Score> heat(RedisServer redis, Variation row, Duration length) {
        redis.cli("FLUSHALL");
        List<Score> scores = new ArrayList<>(row.run(length));
        if (row.keys().size() == USERS.size()) {
            scores.add(Score.cost("Redis bytes per key", Double.parseDouble(redis.cli("EVAL", KEY_BYTES, "0"))));
        }
        return scores;
    }

    private Service start(String algorithm, int perSecond) {
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, Apps.SLUICE),
                List.of(Service.class),
                "spring.data.redis.url=" + redis.url(),
                "sluice.limits.one.algo=" + algorithm,
                "sluice.limits.one.rate=" + perSecond + "/s",
                "sluice.limits.one.tiers.vip.rate=" + perSecond + "/s");
        applications.add(context);
        return context.getBean(Service.class);
    }

    private void add(String name, List<String> keys, Function<String, CompletableFuture<Boolean>> limit) {
        rows.add(new Variation(name, keys, Workload.AMPLE, limit, null));
    }

    private void addBlocking(String name, Predicate<String> limit, ExecutorService threads) {
        rows.add(new Variation(
                name, USERS, Workload.AMPLE, key -> CompletableFuture.completedFuture(limit.test(key)), threads));
    }

    private static boolean refused(Throwable failure) {
        if (failure instanceof RateLimitExceededException || failure.getCause() instanceof RateLimitExceededException) {
            return false;
        }
        throw new CompletionException(failure);
    }

    private static Function<String, CompletableFuture<Boolean>> peer(Limiter limiter) {
        Map<String, Load.Call> calls = USERS.stream()
                .collect(Collectors.toMap(
                        key -> key, limiter.limit("peer", new Workload("", USERS, Workload.Callers.CROWD))));
        return key -> requireNonNull(calls.get(key)).ask().thenApply(Boolean.class::cast);
    }

    /** From Java 21 on. */
    private static Optional<ExecutorService> virtualThreads() {
        return Optional.ofNullable(ReflectionUtils.findMethod(Executors.class, "newVirtualThreadPerTaskExecutor"))
                .map(factory -> (ExecutorService) ReflectionUtils.invokeMethod(factory, null));
    }
}
