package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The example gateway's route to a language model. */
class ModelRouteIT {

    @ParameterizedTest
    @EnumSource(names = {"ROUTE_IN_MEMORY", "ROUTE_ON_REDIS"})
    void eachCallReservesItsEstimateAndPaysWhatTheModelReports(Target target) {
        // Reserves 6 tokens for its size and 100 for the output. The model reports 25.
        var chat = target.app().post("/v1/chat/completions").asNewUser().json("{\"max_tokens\":100}");

        assertThat(chat.send().header("X-RateLimit-Remaining")).isEqualTo("9894");
        assertThat(chat.send().header("X-RateLimit-Remaining")).isEqualTo("9869");
    }
}
