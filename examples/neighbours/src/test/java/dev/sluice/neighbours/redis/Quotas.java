package dev.sluice.neighbours.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiters;
import dev.sluice.neighbours.App;
import java.time.Duration;
import java.util.List;

/** Reads the quotas that instances share. */
final class Quotas {

    private Quotas() {}

    /** A refund can reach Redis just after the client has its response. */
    static void assertRemaining(List<App> instances, String limit, String key, long permits) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(5))
                .untilAsserted(() -> assertThat(instances)
                        .extracting(app ->
                                app.bean(Limiters.class).get(limit).peek(key).remaining())
                        .as("permits of %s for '%s'", limit, key)
                        .containsOnly(permits));
    }
}
