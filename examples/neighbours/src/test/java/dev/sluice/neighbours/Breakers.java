package dev.sluice.neighbours;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.engine.breaker.Breaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads an application's breakers. */
public final class Breakers {

    private Breakers() {}

    public static CircuitBreaker.Metrics of(App app, String name) {
        return named(app, name).circuit().getMetrics();
    }

    /** Takes every free slot of a breaker that has a cap, and says how many there were. */
    public static long takeFreeSlots(App app, String name) {
        return Stream.generate(named(app, name).bulkhead()::tryEnter)
                .limit(1000)
                .takeWhile(Objects::nonNull)
                .count();
    }

    private static Breaker named(App app, String name) {
        return app.bean(dev.sluice.internal.engine.breaker.BreakerRegistry.class).all().stream()
                .filter(breaker -> breaker.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A call is counted as its response ends, which can be just after the client has it. */
    public static void assertCounted(App app, String name, int successes, int failures) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(5))
                .untilAsserted(() -> assertThat(List.of(
                                of(app, name).getNumberOfSuccessfulCalls(),
                                of(app, name).getNumberOfFailedCalls()))
                        .as("successes and failures of " + name)
                        .containsExactly(successes, failures));
    }
}
