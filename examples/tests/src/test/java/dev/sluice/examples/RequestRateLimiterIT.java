package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The gateway has no Spring Data Redis, so only Sluice can be what answers its filter. */
class RequestRateLimiterIT {

    @ParameterizedTest
    @EnumSource(names = {"ROUTE_IN_MEMORY", "ROUTE_ON_REDIS"})
    void aRouteWrittenForTheGatewaysLimiterRunsUnchanged(Target target) {
        var anonymous = target.app().get("/api/offers");
        var offers = anonymous.asNewUser();

        Reply first = offers.send();
        assertThat(first.status()).isEqualTo(200);
        assertThat(first.header("X-RateLimit-Remaining")).isEqualTo("60");
        assertThat(first.header("X-RateLimit-Replenish-Rate")).isEqualTo("1");
        assertThat(first.header("X-RateLimit-Burst-Capacity")).isEqualTo("120");
        assertThat(first.header("X-RateLimit-Requested-Tokens")).isEqualTo("60");
        assertThat(offers.statuses(2)).containsExactly(200, 429);

        assertThat(anonymous.asNewUser().send().status()).isEqualTo(200);
        assertThat(anonymous.send().status()).isEqualTo(403);
    }
}
