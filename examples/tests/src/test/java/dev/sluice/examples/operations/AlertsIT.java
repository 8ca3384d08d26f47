package dev.sluice.examples.operations;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The shipped alert rules fire when they should, and only then. */
@Tag("only-boot-4.2")
class AlertsIT {

    @Test
    void promtoolAgrees() throws IOException, InterruptedException {
        Process promtool = new ProcessBuilder("promtool", "test", "rules", "src/test/resources/alerts-test.yml")
                .redirectErrorStream(true)
                .start();
        String output = new String(promtool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

        assertThat(promtool.waitFor()).as(output).isZero();
    }
}
