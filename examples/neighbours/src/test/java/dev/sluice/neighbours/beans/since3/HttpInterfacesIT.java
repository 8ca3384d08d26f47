package dev.sluice.neighbours.beans.since3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.CircuitOpenException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Server;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.publisher.Mono;

/** Spring generates these clients from their interfaces. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public class HttpInterfacesIT {

    public interface GeneratedApi {
        @GetExchange("/status/{code}")
        String status(@PathVariable int code);

        @GetExchange("/refused")
        String refused();
    }

    @RateLimited(rate = "1/1h")
    public interface Stock extends GeneratedApi {}

    @CircuitProtected(name = "prices")
    public interface Prices extends GeneratedApi {}

    @CircuitProtected(name = "offers", fallback = "none")
    public interface Offers extends GeneratedApi {
        default String none(Throwable cause) {
            return "none";
        }
    }

    @CircuitProtected(name = "reviews")
    public interface Reviews {
        @GetExchange("/status/{code}")
        Mono<String> status(@PathVariable int code);

        @GetExchange("/refused")
        Mono<String> refused();
    }

    static class Clients {
        @Value("${partner}")
        String url;

        @Bean
        Stock stock() {
            return client(Stock.class);
        }

        @Bean
        Prices prices() {
            return client(Prices.class);
        }

        @Bean
        Offers offers() {
            return client(Offers.class);
        }

        @Bean
        Reviews reviews() {
            return HttpServiceProxyFactory.builderFor(WebClientAdapter.create(WebClient.create(url)))
                    .build()
                    .createClient(Reviews.class);
        }

        private <T> T client(Class<T> type) {
            return HttpServiceProxyFactory.builderFor(RestClientAdapter.create(RestClient.create(url)))
                    .build()
                    .createClient(type);
        }
    }

    @RestController
    static class Partner {
        @GetMapping("/status/{code}")
        public ResponseEntity<String> status(@PathVariable int code) {
            return ResponseEntity.status(code).body("answer");
        }

        @GetMapping("/refused")
        public String refused() {
            throw new CircuitOpenException("partner", Duration.ofSeconds(5));
        }
    }

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private App partner;
    private App app;

    protected Class<?> clients() {
        return Clients.class;
    }

    @BeforeAll
    protected void start() {
        partner = App.on(Server.TOMCAT, Partner.class).start();
        app = App.withoutServer(clients())
                .properties("partner=http://127.0.0.1:" + partner.port())
                .start();
    }

    @Test
    protected void aClientsAnnotationCoversWhatItInherits() {
        Stock stock = app.bean(Stock.class);

        assertThat(stock.status(200)).isEqualTo("answer");
        assertThat(assertThrows(RateLimitExceededException.class, () -> stock.status(200))
                        .name())
                .isEqualTo("stock-status");
    }

    @Test
    protected void aDefaultMethodAnswersOnlyFailures() {
        Offers offers = app.bean(Offers.class);

        assertThat(offers.status(500)).isEqualTo("none");
        assertThatThrownBy(() -> offers.status(404)).hasMessageContaining("404");
        Breakers.assertCounted(app, "offers", 1, 1);
    }

    @Test
    protected void onlyThePartnersOwnFaultsAreFailures() {
        Prices prices = app.bean(Prices.class);
        Reviews reviews = app.bean(Reviews.class);

        assertCounts("prices", prices::refused, prices::status);
        assertCounts(
                "reviews",
                () -> reviews.refused().block(PATIENCE),
                code -> reviews.status(code).block(PATIENCE));
    }

    private void assertCounts(String breaker, Supplier<String> refused, IntFunction<String> status) {
        assertThatThrownBy(refused::get).hasMessageContaining("503");
        Breakers.assertCounted(app, breaker, 0, 0);
        assertThatThrownBy(() -> status.apply(404)).hasMessageContaining("404");
        Breakers.assertCounted(app, breaker, 1, 0);
        assertThatThrownBy(() -> status.apply(503)).hasMessageContaining("503");
        Breakers.assertCounted(app, breaker, 1, 1);
    }

    @AfterAll
    protected void stop() {
        app.close();
        partner.close();
    }
}
