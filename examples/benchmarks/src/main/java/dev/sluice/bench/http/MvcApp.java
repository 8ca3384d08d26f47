package dev.sluice.bench.http;

import com.giffing.bucket4j.spring.boot.starter.config.cache.SyncCacheResolver;
import com.giffing.bucket4j.spring.boot.starter.context.RateLimiting;
import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.RateLimited;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Bucket4jStarter;
import dev.sluice.bench.harness.Child;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.redis.jedis.Bucket4jJedis;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.JedisPoolConfig;

/** A Tomcat application with Sluice, the Bucket4j starter, or neither. Each limit is keyed by a header, on Redis. */
public final class MvcApp {

    /** Each library passes over the other's annotation. */
    @RestController
    public static class Handlers {

        @GetMapping({"/bare", "/by-path", "/jedis", "/lettuce"})
        public String bare(@RequestHeader("X-Key") String key) {
            return "ok";
        }

        @GetMapping("/annotated")
        @RateLimited(algo = Algorithm.TOKEN_BUCKET, rate = "100000000/s", key = "#key")
        @RateLimiting(name = "annotated", cacheKey = "#key")
        public String annotated(@RequestHeader("X-Key") String key) {
            return "ok";
        }
    }

    static class Buckets {

        /** Jedis is what the starter's docs give for servlets. Lettuce is there in case it is quicker. */
        @Bean
        SyncCacheResolver caches(@Value("${spring.data.redis.url}") String url) {
            var expiry = ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofSeconds(10));
            JedisPoolConfig pool = new JedisPoolConfig();
            pool.setMaxTotal(64);
            pool.setMaxIdle(64);
            pool.setJmxEnabled(false);
            var jedis = Bucket4jJedis.casBasedBuilder(new JedisPool(pool, URI.create(url)))
                    .expirationAfterWrite(expiry)
                    .build();
            var lettuce = Bucket4jLettuce.casBasedBuilder(RedisClient.create(url))
                    .expirationAfterWrite(expiry)
                    .build();
            return new Bucket4jStarter<>(
                    key -> key.getBytes(StandardCharsets.UTF_8), cache -> cache.equals("lettuce") ? lettuce : jedis);
        }
    }

    private MvcApp() {}

    /** @param args {@code sluice} or {@code bucket4j}, and Redis's URL */
    public static void main(String[] args) {
        boolean sluice = args[0].equals("sluice");
        var context = Apps.start(
                WebApplicationType.SERVLET,
                List.of(Apps.SPRING, sluice ? "dev\\.sluice\\.(?!.*gateway).*" : Bucket4jStarter.AUTO_CONFIGURATIONS),
                sluice ? List.of(Handlers.class) : List.of(Handlers.class, Buckets.class),
                Stream.of(
                                List.of(
                                        "server.port=0",
                                        "server.tomcat.max-keep-alive-requests=-1",
                                        "spring.data.redis.url=" + args[1],
                                        "sluice.limits.by-path.paths=/by-path/**",
                                        "sluice.limits.by-path.algo=token-bucket",
                                        "sluice.limits.by-path.rate=100000000/s",
                                        "sluice.limits.by-path.key=header['X-Key']"),
                                Bucket4jStarter.method(0, "annotated", 100_000_000, "seconds"),
                                Bucket4jStarter.filter(0, "jedis", 100_000_000, "seconds"),
                                Bucket4jStarter.filter(1, "lettuce", 100_000_000, "seconds"))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
        Child.serve("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"), order -> {});
    }
}
