package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Kotlin's suspend functions, as handlers and in a service. */
@Tag("after-boot-2.7")
class SuspendIT {

    private final App app = Stage.KOTLIN.app();

    @Test
    void aFunctionWithoutAResultCanFallBack() {
        assertThat(app.get("/nothing").statuses(2)).containsExactly(200, 200);
        assertThat(app.get("/nothing").send().header("X-RateLimit-Remaining")).isEqualTo("0");
    }

    @Test
    void aFlowKeepsAllItsElements() {
        assertThat(app.get("/stream").events(2)).containsExactly("one", "two");
        assertThat(app.get("/stream").send().status()).isEqualTo(429);
    }

    @Test
    void aTimeoutCancelsTheCoroutine() {
        assertThat(app.get("/silent").send().status()).isEqualTo(504);
        assertThat(app.get("/silent/end").send().body()).isEqualTo("cancelled");
    }

    @Test
    void aServiceSeesTheRequestAndKeepsItsCallersContext() {
        Request kettle = app.get("/price/kettle").asNewUser();
        Request broken = app.get("/price/broken").asNewUser();

        assertThat(kettle.send().body()).isEqualTo("kettle at till");
        assertThat(kettle.statuses(3)).containsExactly(200, 200, 429);
        assertThat(broken.send().body()).isEqualTo("broken at till after IllegalStateException");
        assertThat(broken.send().body()).isEqualTo("broken at till after IllegalStateException");
        assertThat(broken.send().body()).isEqualTo("broken at till after CircuitOpenException");
    }
}
