package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Annotated {@code RouterFunction} beans, in Spring MVC and WebFlux. */
class RoutersIT {

    private static final String BOTH_STACKS = "dev.sluice.examples.Stage#controllers";

    @ParameterizedTest
    @MethodSource(BOTH_STACKS)
    void theRoutesOfABeanShareItsQuota(Stage stage) {
        App app = stage.app();

        assertThat(app.get("/fn/one/ann").send().header("X-RateLimit-Remaining"))
                .isEqualTo("1");
        assertThat(app.get("/fn/other/ann").send().body()).isEqualTo("handled");
        Reply refused = app.get("/fn/one/ann").header("Accept", "text/html").send();

        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.retryAfter()).isBetween(3500L, 3600L);
        assertThat(refused.header("RateLimit-Policy")).isEqualTo("\"default\";q=2;w=3600");
        assertThat(refused.header("Content-Type")).startsWith("application/problem+json");
        assertThat(refused.body()).contains("quota-exceeded");
        assertThat(app.get("/fn/one/bob").send().status()).isEqualTo(200);
    }

    @ParameterizedTest
    @MethodSource(BOTH_STACKS)
    void aFallbackAnswersAUserWhoIsOverOnOneRoute(Stage stage) {
        App app = stage.app();

        assertThat(app.get("/fn/polite/1").signedIn("ann").send().body()).isEqualTo("handled");
        assertThat(app.get("/fn/polite/2").signedIn("ann").send().body())
                .isEqualTo("/fn/polite/2 RateLimitExceededException");
        assertThat(app.get("/fn/polite").signedIn("ann").send().body()).isEqualTo("handled");
        assertThat(app.get("/fn/polite/2").signedIn("bob").send().body()).isEqualTo("handled");
    }

    @ParameterizedTest
    @MethodSource(BOTH_STACKS)
    void serverErrorsOpenTheBreaker(Stage stage) {
        App app = stage.app();

        assertThat(app.get("/fn/fragile?status=404").statuses(3)).containsOnly(404);
        assertThat(app.get("/fn/fragile?status=599").statuses(3)).containsExactly(599, 599, 503);
        assertThat(app.get("/fn/fragile").send().retryAfter()).isBetween(3500L, 3600L);
    }

    @ParameterizedTest
    @MethodSource(BOTH_STACKS)
    void aFallbackAnswersFailuresAndThenTheOpenBreaker(Stage stage) {
        Request failing = stage.app().get("/fn/covered?status=500");

        assertThat(failing.send().body()).isEqualTo("/fn/covered FailedResponseException");
        assertThat(failing.send().body()).isEqualTo("/fn/covered FailedResponseException");
        assertThat(failing.send().body()).isEqualTo("/fn/covered CircuitOpenException");
    }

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
