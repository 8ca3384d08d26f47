package dev.sluice.internal.entry.http.advice;

import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.reactive.WebFluxAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** An application's own tests often call its WebFlux handlers with mock requests. */
class WithoutServerTest {

    @RestController
    static class Feed {
        @GetMapping("/news")
        @RateLimited(rate = "1/1h", key = "ip")
        public Mono<String> news() {
            return Mono.just("news");
        }
    }

    @Test
    void aMockRequestIsLimitedLikeAnyOther() {
        new ReactiveWebApplicationContextRunner()
                .withConfiguration(Applications.SLUICE)
                .withConfiguration(AutoConfigurations.of(WebFluxAutoConfiguration.class))
                .withUserConfiguration(Feed.class)
                .run(context -> {
                    var news = WebTestClient.bindToApplicationContext(context)
                            .build()
                            .get()
                            .uri("/news");
                    news.exchange().expectStatus().isOk().expectHeader().valueEquals("X-RateLimit-Remaining", "0");
                    news.exchange().expectStatus().isEqualTo(429);
                });
    }
}
