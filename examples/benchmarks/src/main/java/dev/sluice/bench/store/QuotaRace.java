package dev.sluice.bench.store;

import com.sun.net.httpserver.HttpServer;
import dev.sluice.Limiters;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.internal.redis.RedisServer;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.optimization.DelayParameters;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;

/** Counts what three HTTP servers on one Redis admit of 15,000 calls for one key, whose quota is 10,000. */
public final class QuotaRace {

    private static final int QUOTA = 10_000;

    private record Fleet(String name, List<HttpServer> servers) implements Contender {
        @Override
        public void close() {
            servers.forEach(server -> server.stop(0));
        }
    }

    /** @param turns the server of each call, in turn */
    private record Spread(String title, List<Integer> turns) {}

    private final List<Runnable> closing = new ArrayList<>();

    private QuotaRace() {}

    public static String run(Schedule schedule) {
        QuotaRace race = new QuotaRace();
        List<Spread> spreads = List.of(
                new Spread("Spread evenly", List.of(0, 1, 2)),
                new Spread("Most on one server", List.of(0, 0, 0, 0, 0, 0, 0, 0, 1, 2)));
        try (RedisServer redis = RedisServer.start();
                Fleet sluice = fleet("Sluice", redis, race::sluice);
                Fleet delaying = fleet("Bucket4j, `delaying`", redis, race::delaying)) {
            String table = schedule.run(
                            spreads, List.of(sluice, delaying), (spread, fleet, length) -> heat(spread, fleet))
                    .toMarkdownByContender();
            race.closing.forEach(Runnable::run);
            return table;
        }
    }

    private Predicate<String> sluice(String url) {
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.SLUICE),
                List.of(),
                "spring.data.redis.url=" + url,
                "sluice.limits.quota.algo=token-bucket",
                "sluice.limits.quota.rate=" + QUOTA + "/365d");
        closing.add(context::close);
        var limiter = context.getBean(Limiters.class).get("quota");
        return key -> limiter.tryAcquire(key).allowed();
    }

    /** It may run as far ahead of Redis as one of Sluice's leases is large. */
    private Predicate<String> delaying(String url) {
        RedisClient client = RedisClient.create(url);
        closing.add(client::shutdown);
        var builder = Bucket4jLettuce.casBasedBuilder(client)
                .build()
                .builder()
                .withOptimization(Optimizations.delaying(new DelayParameters(QUOTA / 16, Duration.ofMillis(50))));
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(limit -> limit.capacity(QUOTA).refillGreedy(QUOTA, Duration.ofDays(365)))
                .build();
        Map<String, Bucket> buckets = new ConcurrentHashMap<>();
        return key -> buckets.computeIfAbsent(
                        key, same -> builder.build(key.getBytes(StandardCharsets.UTF_8), () -> configuration))
                .tryConsume(1);
    }

    private static Fleet fleet(String name, RedisServer redis, Function<String, Predicate<String>> limiter) {
        return new Fleet(
                name,
                Stream.generate(() -> serve(limiter.apply(redis.url())))
                        .limit(3)
                        .toList());
    }

    private static HttpServer serve(Predicate<String> limiter) {
        try {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> {
                exchange.sendResponseHeaders(
                        limiter.test(exchange.getRequestURI().getPath()) ? 200 : 429, -1);
                exchange.close();
            });
            server.start();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Score> heat(Spread spread, Fleet fleet) {
        String key = UUID.randomUUID().toString();
        List<Boolean> passed = IntStream.range(0, QUOTA * 3 / 2)
                .mapToObj(call -> passes(fleet.servers.get(spread.turns.get(call % spread.turns.size())), key))
                .toList();
        long early = passed.stream().limit(QUOTA).filter(pass -> !pass).count();
        long late = passed.stream().skip(QUOTA).filter(pass -> pass).count();
        return List.of(
                Score.cost(spread.title + ": refused within the quota", (double) early),
                Score.cost(spread.title + ": admitted beyond it", (double) late));
    }

    private static boolean passes(HttpServer server, String key) {
        try {
            URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + key);
            HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
            return connection.getResponseCode() == 200;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
