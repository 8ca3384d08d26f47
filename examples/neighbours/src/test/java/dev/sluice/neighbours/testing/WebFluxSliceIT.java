package dev.sluice.neighbours.testing;

import dev.sluice.test.AutoConfigureSluice;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.reactive.server.WebTestClient;

@WebFluxTest(properties = "spring.main.web-application-type=reactive")
@AutoConfigureSluice
@ContextConfiguration(classes = {Greetings.Application.class, Greetings.Greeter.class})
class WebFluxSliceIT {

    @Autowired
    WebTestClient client;

    @RepeatedTest(2)
    void eachTestStartsWithAFullQuota() {
        hello("ann").expectStatus().isOk();
        hello("bob").expectStatus().isOk();
        hello("ann").expectStatus().isEqualTo(429);
    }

    private WebTestClient.ResponseSpec hello(String user) {
        return client.get().uri("/hello").header("X-User", user).exchange();
    }
}
