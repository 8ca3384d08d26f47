package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An annotated route bean of Gateway Server WebMVC. */
@Tag("after-boot-2.7")
class GatewayMvcIT {

    private static App gateway;

    @BeforeAll
    static void start() {
        gateway = App.launch("scenarios/gateway-mvc", List.of("--server.address=127.0.0.1"))
                .awaitReady();
    }

    @AfterAll
    static void stop() {
        gateway.close();
    }

    @Test
    void aRouteIsLimited() {
        Request kettle = gateway.get("/shop/kettle").asNewUser();
        Reply first = kettle.send();

        assertThat(first.body()).isEqualTo("kettle");
        assertThat(first.header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(kettle.statuses(2)).containsExactly(200, 429);
    }

    @Test
    void aFallbackFreesTheUpstreamsConnection() {
        assertThat(gateway.get("/shop/broken").asNewUser().send().body()).isEqualTo("busy");
        assertThat(gateway.get("/upstream/released").send().body()).isEqualTo("true");
    }
}
