package dev.sluice.internal.engine.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.Outcome;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BreakerTest {

    private static final Duration OPEN_FOR = Duration.ofMillis(100);

    private final AtomicLong nanos = new AtomicLong();
    private final CircuitBreakerRegistry registry = CircuitBreakerRegistry.ofDefaults();
    private final BreakerRegistry breakers =
            new BreakerRegistry(registry, name -> List.of(), nanos::get, new SluiceListener() {});

    @Test
    void opensOnlyAfterFailuresInARowAndSaysForHowLong() {
        Breaker breaker = breaker(Duration.ofSeconds(30));
        Stream.of(true, true, false, true, true, true).forEach(fails -> close(breaker.enter(), fails));
        nanos.addAndGet(Duration.ofSeconds(10).toNanos());
        assertThat(((Breaker.Denied) breaker.enter()).exception().retryAfter()).isEqualTo(Duration.ofSeconds(20));
    }

    @Test
    void aLateResultIsNoProbe() {
        Breaker breaker = breaker(OPEN_FOR);
        Breaker.Entry early = breaker.enter();
        Breaker.Entry probe = tripAndProbe(breaker);
        close(early, false);
        assertThat(state()).isEqualTo(CircuitBreaker.State.HALF_OPEN);
        close(probe, false);
        assertThat(state()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void anIgnoredProbeMakesWayForAnother() {
        Breaker breaker = breaker(OPEN_FOR);
        ((BreakerPermission) tripAndProbe(breaker)).settle(null, Outcome.Kind.IGNORED, null, 1);
        close(breaker.enter(), false);
        assertThat(state()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void aHangingProbeMakesWayForAnother() {
        Breaker breaker = breaker(OPEN_FOR);
        tripAndProbe(breaker);
        assertThat(breaker.enter()).isInstanceOf(Breaker.Denied.class);
        nanos.addAndGet(OPEN_FOR.toNanos());
        Breaker.Entry second = breaker.enter();
        assertThat(breaker.enter()).isInstanceOf(Breaker.Denied.class);
        close(second, false);
        assertThat(state()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void replacesABreakerThatTheRegistryMadeFromItsOwnSettings() {
        registry.circuitBreaker("b");
        Breaker breaker = breaker(Duration.ofMinutes(1));
        IntStream.range(0, 3).forEach(i -> close(breaker.enter(), true));
        assertThat(state()).isEqualTo(CircuitBreaker.State.OPEN);
    }

    @Test
    void aSuccessorStaysOpenForWhatIsLeftAndThenProbes() {
        Breaker first = breaker(Duration.ofSeconds(30));
        IntStream.range(0, 3).forEach(i -> close(first.enter(), true));
        nanos.addAndGet(Duration.ofSeconds(10).toNanos());

        Breaker second = breaker(Duration.ofSeconds(40));
        assertThat(((Breaker.Denied) second.enter()).exception().retryAfter()).isEqualTo(Duration.ofSeconds(30));
        nanos.addAndGet(Duration.ofSeconds(30).toNanos());
        close(second.enter(), false);

        assertThat(state()).isEqualTo(CircuitBreaker.State.CLOSED);
    }

    @Test
    void oneThatFollowsOthersHasNoEvidenceUntilItsOwnProbeFails() {
        Breaker breaker = breaker(Duration.ofSeconds(30));

        breaker.openForOtherInstances();
        assertThat(breaker.enter()).isInstanceOf(Breaker.Denied.class);
        assertThat(breaker.timeOpenOnOwnFailures()).isZero();
        nanos.addAndGet(Duration.ofSeconds(30).toNanos());
        close(breaker.enter(), true);

        assertThat(breaker.timeOpenOnOwnFailures()).hasSeconds(30);
    }

    private Breaker breaker(Duration openFor) {
        return breakers.get(
                "b",
                new BreakerSettings(
                        100,
                        new BreakerSettings.Window(3, false),
                        3,
                        openFor,
                        1,
                        BreakerSettings.NEVER_SLOW,
                        50,
                        null,
                        0,
                        Set.of()),
                BaseBreakerConfig.Properties.NONE);
    }

    private Breaker.Entry tripAndProbe(Breaker breaker) {
        IntStream.range(0, 3).forEach(i -> close(breaker.enter(), true));
        registry.circuitBreaker("b").transitionToHalfOpenState();
        return breaker.enter();
    }

    private static void close(Breaker.Entry entry, boolean fails) {
        ((BreakerPermission) entry)
                .settle(null, fails ? Outcome.Kind.FAILURE : Outcome.Kind.SUCCESS, fails ? new IOException() : null, 1);
    }

    private CircuitBreaker.State state() {
        return registry.circuitBreaker("b").getState();
    }
}
