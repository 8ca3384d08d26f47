package dev.sluice.neighbours.gateway.since3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.neighbours.App;
import dev.sluice.neighbours.gateway.Routes;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.route.RouteDefinition;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class ScopedRefreshIT {

    private final App app = Routes.gateway().start();
    private final Routes routes = app.bean(Routes.class);

    @AfterEach
    void removeTheFaultyRoute() {
        routes.remove("faulty");
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void aFaultInAnotherGroupDoesNotMatter() {
        for (String fault : List.of("RateLimited=undefined", "NoSuchFilter")) {
            String id = "added-" + fault.length();
            define("b", "faulty", fault);
            define("a", id, "RateLimited=1/1h");
            refresh("a");
            assertThat(app.statuses(2, "/" + id)).containsExactly(200, 429);
        }
    }

    @Test
    void aFaultInTheGroupIsLoggedAndItsOldRoutesStay(CapturedOutput log) {
        define("c", "sound", "RateLimited=1/1h");
        refresh("c");
        define("c", "faulty", "RateLimited=misspelt");
        refresh("c");
        assertThat(app.statuses(2, "/sound")).containsExactly(200, 429);
        assertThat(log).contains("misspelt");
    }

    @Test
    void otherGroupsKeepTheirLimitsAndBreakersUntilTheyAreRefreshed() {
        define("d", "other", Routes.filter("CircuitProtected", "consecutiveFailures", "1"));
        refresh("d");
        assertThat(app.statuses(2, "/other", "Failures", "1")).containsExactly(500, 503);
        routes.remove("other");
        refresh("a");
        define("d", "other", Routes.filter("CircuitProtected", "consecutiveFailures", "1"));
        refresh("d");
        assertThat(app.statuses(1, "/other")).containsExactly(503);
    }

    @Test
    void routesWithGeneratedIdsKeepTheirQuotas() {
        define("e", "0-unnamed", "RateLimited=1/1h").setId(UUID.randomUUID().toString());
        define("f", "1-unnamed", "RateLimited=2/1h").setId(UUID.randomUUID().toString());
        routes.refresh();
        assertThat(app.statuses(1, "/1-unnamed")).containsExactly(200);
        refresh("f");
        assertThat(app.statuses(2, "/1-unnamed")).containsExactly(200, 429);
        assertThat(app.statuses(2, "/0-unnamed")).containsExactly(200, 429);
    }

    private RouteDefinition define(String group, String id, Object filter) {
        RouteDefinition route = routes.define(id, filter);
        route.setMetadata(Map.of("group", group));
        return route;
    }

    private void refresh(String group) {
        app.context.publishEvent(new RefreshRoutesEvent(this, Map.of("group", group)));
    }
}
