package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FallbackIT {

    private static final String RECOMMENDED = "[\"teapot\",\"teacup\"]";
    private static final String BESTSELLERS = "[\"kettle\"]";

    @ParameterizedTest
    @EnumSource(names = {"CONTROLLER_IN_MEMORY", "ROUTE_IN_MEMORY"})
    void aFallbackAnswersFailuresAndThenRefusals(Target target) {
        var recommendations = target.app().get("/api/recommendations");
        assertThat(recommendations.send().body()).isEqualTo(RECOMMENDED);

        target.deployment().whileBackendFails(() -> {
            assertThat(recommendations.send().body()).isEqualTo(BESTSELLERS);
            assertThat(recommendations.statuses(10)).containsOnly(200);
        });

        // The backend has recovered, so only an open breaker keeps the call from it.
        assertThat(recommendations.send().body()).isEqualTo(BESTSELLERS);
    }
}
