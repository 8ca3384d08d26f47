package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Spring 5's proxies cannot see how a suspend function ends. */
@Tag("only-boot-2.7")
class SuspendOnOldSpringIT {

    @Test
    void aGuardedSuspendFunctionStopsStartUp() {
        try (App app = App.launch("scenarios/kotlin", List.of("--server.address=127.0.0.1"))) {
            assertThatThrownBy(app::awaitReady)
                    .hasMessageContainingAll(
                            "exited", "Prices.of(String)", "cannot guard a suspend function", "return mono {");
        }
    }
}
