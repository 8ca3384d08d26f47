package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Under more load than 10/s, each algorithm keeps its promise and refuses the rest. */
class AlgorithmsIT {

    enum Promise {
        SLIDING_WINDOW,
        TOKEN_BUCKET,
        FIXED_WINDOW,
        LEAKY_BUCKET;

        double mostIn(double seconds) {
            return switch (this) {
                case SLIDING_WINDOW -> 10 * Math.ceil(seconds);
                case TOKEN_BUCKET -> 10 + 10 * seconds;
                case FIXED_WINDOW -> 10 * (Math.ceil(seconds) + 1);
                case LEAKY_BUCKET -> 1 + 10 * seconds;
            };
        }

        String path() {
            return "/algorithms/" + name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    static Stream<Arguments> everywhere() {
        return Stream.of(Target.values())
                .flatMap(target -> Stream.of(Promise.values()).map(promise -> Arguments.of(promise, target)));
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    @Execution(ExecutionMode.CONCURRENT)
    void passesNoMoreThanItPromises(Promise promise, Target target) {
        // More callers than a leaky bucket holds, and more calls than two fixed windows admit.
        var load = Load.untilPassed(25, Collections.nCopies(12, target.app().get(promise.path())));

        assertThat(load.statuses()).containsOnlyKeys(200, 429);
        assertThat(load.passed()).as("passed in %s", load).isBetween(25, (int) promise.mostIn(load.seconds()));
    }
}
