package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The example gateway's route to a language model. */
class ModelRouteIT {

    @ParameterizedTest
    @EnumSource(names = {"ROUTE_IN_MEMORY", "ROUTE_ON_REDIS"})
    void eachCallReservesItsEstimateAndPaysWhatTheModelReports(Target target) {
        // Reserves 6 tokens for its size and 100 for the output. The model reports 25.
        var user = target.app().post("/v1/chat/completions").asNewUser();
        var chat = user.json("{\"max_tokens\":100}");

        assertThat(chat.send().header("X-RateLimit-Remaining")).isEqualTo("9894");
        // The charge is corrected just after the last byte. A request that can never fit shows the balance for free.
        var tooLarge = user.json("{\"max_tokens\":20000}");
        await().atMost(Duration.ofSeconds(5))
                .untilAsserted(() -> assertThat(tooLarge.send().header("X-RateLimit-Remaining"))
                        .isEqualTo("9975"));
        assertThat(chat.send().header("X-RateLimit-Remaining")).isEqualTo("9869");
    }
}
