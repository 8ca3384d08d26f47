package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a {@code RouterFunction} can do on only one web stack. The rest is in {@link ScenariosIT}. */
class RoutersIT {

    @ParameterizedTest
    @EnumSource(names = {"MVC_IN_MEMORY", "MVC_ON_REDIS"})
    void anAsynchronousResponseIsChargedOnce(Stage stage) {
        Request late = stage.app().get("/fn/late");

        assertThat(late.send().body()).isEqualTo("late");
        assertThat(late.send().status()).isEqualTo(429);
    }

    @ParameterizedTest
    @EnumSource(names = {"WEBFLUX_IN_MEMORY", "WEBFLUX_ON_REDIS"})
    void aSilentHandlerTimesOut(Stage stage) {
        assertThat(stage.app().get("/fn/silent").send().status()).isEqualTo(504);
    }
}
