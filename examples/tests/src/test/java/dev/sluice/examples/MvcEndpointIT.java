package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The endpoint on a servlet stack and in memory, in an application whose security lets everyone in. */
class MvcEndpointIT {

    @Test
    void onlyAnAdministratorsJsonWrites() {
        App app = Stage.MVC_IN_MEMORY.app();
        Request restore = app.post("/actuator/sluice/restore-limit?name=operated");
        Request override = app.post("/actuator/sluice/override-limit")
                .json("{\"name\": \"operated\", \"rate\": \"7/1h\", \"duration\": \"1m\"}");
        Request quota = app.get("/actuator/sluice/limits/operated?key=k");

        assertThat(List.of(override, override.signedIn("alice")))
                .allMatch(write -> write.send().status() == 403);
        assertThat(quota.send().body()).contains("\"remaining\":1");
        assertThat(override.signedIn("admin").send().status()).isEqualTo(200);
        // This application's catch-all advice makes a 500 of the 415.
        assertThat(List.of(restore, restore.header("Content-Type", "text/plain")))
                .allMatch(form -> form.signedIn("admin").send().status() >= 415);

        assertThat(quota.send().body()).contains("\"remaining\":7");
        assertThat(app.get("/actuator/sluice").send().body()).contains("an override by admin");
        assertThat(app.get("/actuator/sluice/console").send().header("Content-Type"))
                .startsWith("text/html");
        assertThat(app.log()).contains("alice was refused a write");
    }
}
