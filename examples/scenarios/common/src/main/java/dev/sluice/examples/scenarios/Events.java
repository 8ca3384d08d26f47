package dev.sluice.examples.scenarios;

import java.time.Duration;
import reactor.core.publisher.Flux;

/** A stream that does not end before a test does, so whoever buffers it delivers nothing. */
public final class Events {

    private Events() {}

    public static Flux<String> ticks() {
        return Flux.interval(Duration.ZERO, Duration.ofMillis(500))
                .map(tick -> "tick-" + tick)
                .take(600);
    }
}
