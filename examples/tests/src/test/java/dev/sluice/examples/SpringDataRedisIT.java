package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.redis.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Sluice beside Spring Data Redis and the actuator. It has a Redis of its own, since it kills that. */
class SpringDataRedisIT {

    private static final String REDIS = App.LINE.equals("boot-2.7") ? "--spring.redis." : "--spring.data.redis.";

    @Test
    void bothUseTheSamePropertiesAndSluiceStaysUpWithoutRedis() {
        try (RedisServer server = RedisServer.start();
                App app = App.launch(
                        "scenarios/spring-data",
                        List.of(REDIS + "host=127.0.0.1", REDIS + "port=" + server.port(), REDIS + "database=3"))) {
            Request health = app.awaitReady().get("/actuator/health/sluice");

            assertThat(app.get("/visits").statuses(3)).containsExactly(200, 200, 429);
            assertThat(app.get("/client").send().body()).isEqualTo("LettuceConnectionFactory");
            assertThat(server.cli("-n", "3", "GET", "visits")).isEqualTo("2");
            assertThat(server.cli("-n", "3", "KEYS", "sluice:*:visits:*").lines())
                    .hasSize(1);
            assertThat(app.get("/actuator/health").send().body())
                    .contains("\"redis\":{", "\"sluice\":{")
                    .doesNotContain("DOWN");
            assertThat(health.send().body()).contains("\"status\":\"UP\"", "\"available\":true");

            server.kill();

            assertThat(app.get("/client").statuses(2)).as("one of two is used").containsExactly(200, 429);
            Reply away = health.send();
            assertThat(away.status()).isEqualTo(200);
            assertThat(away.body()).contains("\"status\":\"UP\"", "\"available\":false");
        }
    }
}
