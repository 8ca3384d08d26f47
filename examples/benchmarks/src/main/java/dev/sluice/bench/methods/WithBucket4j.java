package dev.sluice.bench.methods;

import com.giffing.bucket4j.spring.boot.starter.config.cache.SyncCacheResolver;
import com.giffing.bucket4j.spring.boot.starter.context.RateLimiting;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Bucket4jStarter;
import io.github.bucket4j.caffeine.CaffeineProxyManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Bean;

/** The Bucket4j starter's annotation, straight on Caffeine, which is quicker than through JCache. */
public class WithBucket4j {

    static class Buckets {
        @Bean
        SyncCacheResolver caches() {
            return new Bucket4jStarter<>(
                    key -> key,
                    cache -> new CaffeineProxyManager<String>(
                            Caffeine.newBuilder().maximumSize(1_000_000), Duration.ofMinutes(1)));
        }
    }

    static Annotated start() {
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, Bucket4jStarter.AUTO_CONFIGURATIONS),
                List.of(Buckets.class, WithBucket4j.class),
                Stream.of(
                                Bucket4jStarter.method(0, "strict", 5, "hours"),
                                Bucket4jStarter.method(1, "keyed", 100_000_000, "seconds"))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
        WithBucket4j bean = context.getBean(WithBucket4j.class);
        return new Annotated(
                        "Bucket4j starter",
                        context,
                        Map.of(Annotated.KEYED, bean::keyed, Annotated.EXPRESSION, bean::byExpression))
                .checked(bean::strict);
    }

    @RateLimiting(name = "strict", cacheKey = "#user")
    public String strict(String user) {
        return user;
    }

    @RateLimiting(name = "keyed", cacheKey = "#user.substring(5).toUpperCase()")
    public String byExpression(String user) {
        return user;
    }

    @RateLimiting(name = "keyed", cacheKey = "#user")
    public String keyed(String user) {
        return user;
    }
}
