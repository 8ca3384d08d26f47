package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OrdersIT {

    private static final String CREATE = "/api/order/create";

    @ParameterizedTest
    @EnumSource
    void eachUserMayOrderFiveTimesAMinute(Target target) {
        var order = target.app().post(CREATE).asNewUser();

        assertThat(order.statuses(6)).containsExactly(200, 200, 200, 200, 200, 429);
        assertThat(target.app().post(CREATE).asNewUser().send().status()).isEqualTo(200);
    }

    @ParameterizedTest
    @EnumSource
    void anAnswerSaysWhatIsLeft(Target target) {
        Reply reply = target.app().post(CREATE).asNewUser().send();

        assertThat(reply.header("RateLimit-Policy")).isEqualTo("\"orders\";q=5;w=60");
        assertThat(reply.header("RateLimit")).matches("\"orders\";a=4;w=\\d+");
        assertThat(reply.header("X-RateLimit-Limit")).isEqualTo("5");
        assertThat(reply.header("X-RateLimit-Remaining")).isEqualTo("4");
        assertThat(reply.header("X-RateLimit-Reset")).asInt().isBetween(1, 60);
        assertThat(reply.header("Sluice-Refused")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalSaysWhyAndWhenToComeBack(Target target) {
        var order = target.app().post(CREATE).asNewUser();
        assertThat(order.statuses(5)).containsOnly(200);

        Reply reply = order.send();

        assertRefused(reply, 429);
        assertThat(reply.retryAfter()).isBetween(50L, 60L);
        assertThat(reply.header("X-RateLimit-Remaining")).isEqualTo("0");
        assertThat(reply.body()).contains("#quota-exceeded", "\"violated-policies\":[\"orders\"]");
    }

    @Test
    void threeFailuresInARowStopOrdersForThirtySeconds() {
        // Its own processes: the breakers keep their declared settings, and are left open.
        try (var deployment = Deployment.start()) {
            for (App app : List.of(deployment.gateway(), deployment.shop())) {
                failThreeTimes(deployment, app.post(CREATE));

                Reply reply = app.post(CREATE).asNewUser().send();

                assertRefused(reply, 503);
                assertThat(reply.retryAfter()).isBetween(25L, 30L);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CONTROLLER_IN_MEMORY", "ROUTE_ON_REDIS"})
    void theBreakerClosesAfterAGoodProbe(Target target) {
        var order = target.app().post(CREATE);
        failThreeTimes(target.deployment(), order);
        assertRefused(order.asNewUser().send(), 503);

        awaitGoodProbe(order);

        // Were it still half open, the first of these failures would open it.
        target.deployment()
                .whileBackendFails(
                        () -> assertThat(order.asNewUser().statuses(2)).containsOnly(500));
        assertThat(order.asNewUser().statuses(5)).containsOnly(200);
    }

    @Test
    void theShopsRefusalsDoNotOpenTheGatewaysBreaker() {
        var order = Shared.inMemory().gateway().post("/shop/order/create");
        failThreeTimes(Shared.inMemory(), order);

        // Five failures would open the gateway's breaker, whose refusals do not have the shop's limit in them.
        for (int i = 0; i < 5; i++) {
            Reply reply = order.asNewUser().send();
            assertRefused(reply, 503);
            assertThat(reply.header("RateLimit-Policy")).contains("\"orders\"");
        }
        awaitGoodProbe(order);
    }

    private static void failThreeTimes(Deployment deployment, Request order) {
        deployment.whileBackendFails(
                () -> assertThat(order.asNewUser().statuses(3)).containsOnly(500));
    }

    private static void awaitGoodProbe(Request order) {
        await().untilAsserted(
                        () -> assertThat(order.asNewUser().send().status()).isEqualTo(200));
    }

    private static void assertRefused(Reply reply, int status) {
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.header("Content-Type")).startsWith("application/problem+json");
        assertThat(reply.header("Sluice-Refused")).isNotEmpty();
        assertThat(reply.body()).contains("\"status\":" + status);
    }
}
