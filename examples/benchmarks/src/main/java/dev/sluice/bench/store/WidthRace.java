package dev.sluice.bench.store;

import static java.util.Objects.requireNonNull;

import dev.sluice.RateLimitExceededException;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.internal.redis.RedisCluster;
import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    private static final List<String> USERS =
            IntStream.range(0, 10_000).mapToObj(i -> "user-" + i).toList();

    private final RedisServer redis;
    private final List<Variation> rows = new ArrayList<>();
    private final List<ConfigurableApplicationContext> applications = new ArrayList<>();

    private WidthRace(RedisServer redis) {
        this.redis = redis;
    }

    public static String run(Schedule schedule) {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (RedisServer redis = RedisServer.start();
                RedisCluster cluster = new RedisCluster(0);
                SlowLink link = new SlowLink(redis);
                Limiter near = Bucket4jLimiter.batching(redis.url());
                Limiter far = Bucket4jLimiter.batching(link.url());
                Limiter clustered =
                        Bucket4jLimiter.onCluster(cluster.nodes.get(0).url())) {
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
            race.add(
                    "A Cluster of three", USERS, race.start("token-bucket", Workload.AMPLE, cluster.property())::stage);
            race.add("… Bucket4j, on that Cluster", USERS, peer(clustered));
            race.add(
                    "A link with 1 ms of delay",
                    USERS,
                    race.start("token-bucket", Workload.AMPLE, "spring.data.redis.url=" + link.url())::stage);
            race.add("… Bucket4j, on that link", USERS, peer(far));
            for (int keys : List.of(1, 100, 10_000, 1_000_000)) {
                race.add(
                        String.format(Locale.ROOT, keys == 1 ? "Skewed, from %d key" : "Skewed, from %,d keys", keys),
                        skewed(keys),
                        plain::stage);
            }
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
                return schedule.run(List.of(cluster), race.rows, race::heat).toMarkdownByContender();
            } finally {
                race.applications.forEach(ConfigurableApplicationContext::close);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            threads.shutdown();
        }
    }

    private List<Score> heat(RedisCluster cluster, Variation row, Duration length) {
        List<RedisServer> servers = row.name().contains("Cluster") ? cluster.nodes : List.of(redis);
        servers.forEach(server -> server.cli("FLUSHALL"));
        List<Score> scores = new ArrayList<>(row.run(length));
        if (row.keys().size() > 1) {
            scores.add(Score.cost(
                    "Redis bytes per key", Double.parseDouble(servers.get(0).cli("EVAL", KEY_BYTES, "0"))));
        }
        return scores;
    }

    private Service start(String algorithm, int perSecond, String... properties) {
        Stream<String> settings = Stream.of(
                "spring.data.redis.url=" + redis.url(),
                "sluice.limits.one.algo=" + algorithm,
                "sluice.limits.one.rate=" + perSecond + "/s",
                "sluice.limits.one.tiers.vip.rate=" + perSecond + "/s");
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, Apps.SLUICE),
                List.of(Service.class),
                Stream.concat(settings, Stream.of(properties)).toArray(String[]::new));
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
                        key -> key, limiter.limit("peer", new Workload("", USERS.size(), 64, Workload.AMPLE))));
        return key -> requireNonNull(calls.get(key)).ask().thenApply(Boolean.class::cast);
    }

    /** As Zipf has it: the key of rank n gets about 1/n of the calls that the first does. */
    private static List<String> skewed(int keys) {
        return new Random(1)
                .doubles(keys == 1 ? 1 : 500_000)
                .mapToObj(draw -> "user-" + (int) Math.pow(keys + 1, draw))
                .toList();
    }

    /** From Java 21 on. */
    private static Optional<ExecutorService> virtualThreads() {
        return Optional.ofNullable(ReflectionUtils.findMethod(Executors.class, "newVirtualThreadPerTaskExecutor"))
                .map(factory -> (ExecutorService) ReflectionUtils.invokeMethod(factory, null));
    }
}
