package dev.sluice.neighbours.gateway.since3;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.neighbours.App;
import dev.sluice.neighbours.gateway.Routes;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.factory.AbstractGatewayFilterFactory;
import org.springframework.cloud.gateway.filter.factory.cache.LocalResponseCacheProperties;
import org.springframework.cloud.gateway.filter.factory.cache.ResponseCacheGatewayFilter;
import org.springframework.cloud.gateway.filter.factory.cache.ResponseCacheManagerFactory;
import org.springframework.cloud.gateway.filter.factory.cache.keygenerator.CacheKeyGenerator;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ResponseCacheIT {

    @RestController
    static class Busy {
        @GetMapping("/busy")
        String busy() {
            return "busy";
        }
    }

    /** The filter behind {@code LocalResponseCache}, whose own factory needs a cache manager that is not here. */
    static class Cache extends AbstractGatewayFilterFactory<Object> {
        @Override
        public GatewayFilter apply(Object config) {
            return new ResponseCacheGatewayFilter(new ResponseCacheManagerFactory(new CacheKeyGenerator())
                    .create(
                            new ConcurrentMapCache("responses"),
                            Duration.ofHours(1),
                            new LocalResponseCacheProperties.RequestOptions()));
        }
    }

    private final App app = Routes.gateway(Busy.class, Cache.class).start();
    private final Routes routes = app.bean(Routes.class);

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void aFallbacksAnswerIsNotCached() {
        routes.add("covered", "Cache", filter("CircuitProtected", "fallback", "forward:/busy"));
        assertThat(app.get("/covered", "Failures", "1").body()).isEqualTo("busy");
        assertThat(app.get("/covered").body()).isEqualTo("up");
    }

    @Test
    void aCachedAnswerIsFreeAndShowsNobodyElsesQuota() {
        routes.add("cached", "Cache", "RateLimited=1/1h, header['User']");
        assertThat(app.get("/cached", "User", "ann").headers().firstValue("X-RateLimit-Remaining"))
                .hasValue("0");
        HttpResponse<String> cached = app.get("/cached", "User", "bob");
        assertThat(routes.upstreamCalls("/cached")).isEqualTo(1);
        assertThat(cached.statusCode()).isEqualTo(200);
        assertThat(cached.headers().map().keySet()).noneMatch(name -> name.matches("(?i).*ratelimit.*"));
    }
}
