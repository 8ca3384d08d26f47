package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A limit does not disturb what runs beside it. */
class NeighboursIT {

    private static final String ORIGIN = "https://shop.example";

    @ParameterizedTest
    @EnumSource(names = {"MVC_ON_REDIS", "WEBFLUX_ON_REDIS"})
    void aHandlerKeepsItsContextAndMayBlockOnRedisson(Stage stage) {
        Request visit = stage.app().get("/threads").signedIn(stage.name());

        assertThat(visit.send().body()).isEqualTo(stage + " 1");
        assertThat(visit.send().body()).isEqualTo(stage + " 2");
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.examples.Stage#routes")
    void aRefusalIsWholeAmongRetryCorsAndHeaderFilters(Stage stage) {
        App gateway = stage.app();
        int logged = gateway.log().length();
        Request request = gateway.get("/filtered").header("Origin", ORIGIN);
        assertThat(gateway.get("/filtered?status=500").send().header("X-RateLimit-Remaining"))
                .as("left after a request that was retried")
                .isEqualTo("1");
        assertThat(request.send().status()).isEqualTo(200);

        Reply reply = request.send();

        assertThat(reply.status()).isEqualTo(429);
        assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo(ORIGIN);
        assertThat(reply.retryAfter()).isPositive();
        assertThat(reply.body())
                .startsWith("{")
                .containsOnlyOnce("\"status\":429")
                .endsWith("}");
        await().during(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(gateway.log().substring(logged)).doesNotContain("ERROR"));
    }
}
