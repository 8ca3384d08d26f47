package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.ArrayList;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LimitsIT {

    @ParameterizedTest
    @EnumSource
    void twentyCallsAgainstTenAMinuteGiveTenAnswersThenTenRefusals(Target target) {
        var products = target.app().get("/api/products");

        assertThat(products.statuses(10)).containsOnly(200);
        assertThat(products.statuses(10)).containsOnly(429);
    }

    @ParameterizedTest
    @EnumSource(names = {"CONTROLLER_IN_MEMORY", "CONTROLLER_ON_REDIS"})
    void aMonoIsLimitedAsItsPropertiesSay(Target target) {
        var stock = target.app().get("/api/stock");

        assertThat(stock.statuses(10)).containsOnly(200);
        assertThat(stock.statuses(10)).containsOnly(429);
    }

    @ParameterizedTest
    @EnumSource
    void stackedLimitsAreChargedAllOrNone(Target target) {
        var first = target.app().get("/api/search").asNewUser();
        var second = target.app().get("/api/search").asNewUser();

        assertThat(first.statuses(6)).containsExactly(200, 200, 200, 429, 429, 429);
        assertThat(first.send().body()).contains("search-per-user").doesNotContain("search-overall");
        assertThat(second.statuses(3)).containsExactly(200, 200, 429);
        assertThat(second.send().body()).contains("search-overall").doesNotContain("search-per-user");
    }

    @Test
    void twoGatewaysOnOneRedisAdmitExactlyOneQuota() {
        try (App second = Shared.onRedis().startSecondGateway()) {
            var callers = new ArrayList<Request>();
            callers.addAll(Collections.nCopies(50, Shared.onRedis().gateway().get("/api/report")));
            callers.addAll(Collections.nCopies(50, second.get("/api/report")));

            assertThat(Load.times(10, callers).statuses()).containsOnly(entry(200, 100), entry(429, 900));
        }
    }
}
