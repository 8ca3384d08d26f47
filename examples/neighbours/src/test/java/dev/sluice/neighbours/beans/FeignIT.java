package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CircuitOpenException;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import feign.FeignException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

class FeignIT {

    interface GeneratedApi {
        @GetMapping("/status/{code}")
        String status(@PathVariable("code") int code);

        @GetMapping("/refused")
        String refused();

        @GetMapping("/status/200")
        @RateLimited(rate = "1/1h")
        String annotated();
    }

    @FeignClient(name = "stock", url = "${partner}")
    @RateLimited(rate = "2/1h")
    interface Stock extends GeneratedApi {}

    @FeignClient(name = "prices", url = "${partner}")
    @CircuitProtected(name = "prices")
    interface Prices extends GeneratedApi {}

    @EnableFeignClients(clients = {Stock.class, Prices.class})
    static class Clients {}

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

    private static final App partner = App.on(Server.TOMCAT, Partner.class).start();

    private static final App app = App.withoutServer(Clients.class)
            .with(Library.FEIGN)
            .properties("partner=http://127.0.0.1:" + partner.port())
            .start();

    private final Stock stock = app.bean(Stock.class);
    private final Prices prices = app.bean(Prices.class);

    @BeforeEach
    void startAfresh() {
        app.bean(Limiters.class).resetAll();
    }

    @Test
    void aClientsAnnotationCoversWhatItInherits() {
        stock.status(200);
        stock.status(200);
        assertThatThrownBy(() -> stock.status(200)).isInstanceOf(RateLimitExceededException.class);
        assertThat(Stream.generate(() -> prices.status(200)).limit(3)).containsOnly("answer");
    }

    @Test
    void clientsOfOneInterfaceHaveQuotasOfTheirOwn() {
        assertThat(stock.annotated()).isEqualTo("answer");
        assertThat(prices.annotated()).isEqualTo("answer");
        assertThatThrownBy(prices::annotated).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void onlyThePartnersOwnFaultsAreFailures() {
        assertThatThrownBy(prices::refused).isInstanceOf(FeignException.class);
        Breakers.assertCounted(app, "prices", 0, 0);
        assertThatThrownBy(() -> prices.status(404)).isInstanceOf(FeignException.NotFound.class);
        Breakers.assertCounted(app, "prices", 1, 0);
        assertThatThrownBy(() -> prices.status(503)).isInstanceOf(FeignException.class);
        Breakers.assertCounted(app, "prices", 1, 1);
    }

    @AfterAll
    static void stop() {
        app.close();
        partner.close();
    }
}
