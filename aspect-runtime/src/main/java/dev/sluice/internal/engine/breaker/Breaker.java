package dev.sluice.internal.engine.breaker;

import dev.sluice.CircuitOpenException;
import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.breaker.BreakerStateTracker.Cause;
import dev.sluice.internal.engine.breaker.BreakerStateTracker.Phase;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a Resilience4j breaker, and adds what it lacks: the time left open, ignoring results of calls admitted in an
 * earlier state, and a new probe when probes hang. {@link BreakerStateTracker} keeps and guards the state.
 */
public final class Breaker {

    private static final Duration RETRY_AFTER_WHILE_PROBING = Duration.ofSeconds(1);

    /** The breaker's decision on one call. */
    public sealed interface Entry permits BreakerPermission, Denied {}

    public record Denied(CircuitOpenException exception) implements Entry {}

    private final String name;
    private final BreakerSettings settings;
    private final BaseBreakerConfig baseConfig;
    final Resilience4jBreaker circuit;
    final LongSupplier nanos;
    private final @Nullable Bulkhead bulkhead;
    final BreakerStateTracker phases;
    private final LongAdder refusedOpen = new LongAdder();
    final LongAdder refusedFull = new LongAdder();

    /** @param predecessor the breaker of the same name that this one replaces, and whose state it takes over */
    Breaker(
            String name,
            BreakerSettings settings,
            BaseBreakerConfig baseConfig,
            Resilience4jRegistration registration,
            LongSupplier nanos,
            SluiceListener listener,
            @Nullable Breaker predecessor) {
        this.name = name;
        CircuitBreakerConfig config = settings.toConfig(baseConfig);
        this.settings = settings.with(config);
        this.baseConfig = baseConfig;
        this.circuit = new Resilience4jBreaker(
                registration, config, predecessor == null ? new MeteredCallTotals() : predecessor.calls(), nanos);
        this.nanos = nanos;
        this.phases = new BreakerStateTracker(circuit, this.settings.openFor().toNanos(), nanos, listener);
        if (predecessor != null && Objects.equals(predecessor.settings.concurrency(), settings.concurrency())) {
            this.bulkhead = predecessor.bulkhead;
        } else {
            this.bulkhead = settings.concurrency() == null ? null : new Bulkhead(settings.concurrency(), nanos);
        }
        if (predecessor != null) {
            phases.inherit(predecessor.phases);
            refusedOpen.add(predecessor.refusedOpen());
            refusedFull.add(predecessor.refusedFull());
        }
    }

    public Entry enter() {

        boolean permitted = circuit().tryAcquirePermission();
        Phase current = phases.current();
        if (current.state == State.OPEN && current.cause != Cause.OWN_FAILURES && nanosLeft(current) <= 0) {
            current = phases.change(State.OPEN::equals, circuit()::transitionToHalfOpenState, Cause.OWN_FAILURES);
            permitted = circuit().tryAcquirePermission();
        }
        if (current.state == State.HALF_OPEN) {
            permitted = current.tryStartProbe(
                    permitted, nanos.getAsLong(), settings.openFor().toNanos());
        }
        if (permitted) {
            return new BreakerPermission(this, current);
        }

        refusedOpen.increment();
        return new Denied(new CircuitOpenException(name, timeLeft(current)));
    }

    /** Refuses a call that found the breaker {@linkplain #isOpen open}, even if the breaker has closed since. */
    public CircuitOpenException refuse() {
        // Goes through enter(), so that Resilience4j counts the refusal too.
        Entry entry = enter();
        if (entry instanceof BreakerPermission permission) {
            permission.settle(null, Outcome.Kind.IGNORED, null, 0);
            refusedOpen.increment();
        }
        return entry instanceof Denied denied
                ? denied.exception
                : new CircuitOpenException(name, timeLeft(phases.current()));
    }

    /** Whether the breaker would refuse every call now. Takes no permission. */
    public boolean isOpen() {
        Phase current = phases.current();
        return current.state == State.FORCED_OPEN || (current.state == State.OPEN && nanosLeft(current) > 0);
    }

    /** Refuses every call until {@link #close} is called. */
    public void forceOpen() {
        phases.change(
                state -> state != State.FORCED_OPEN, circuit()::transitionToForcedOpenState, Cause.OTHER_INSTANCES);
    }

    /** Opens a closed breaker because it has opened on other instances. It later probes as usual. */
    public void openForOtherInstances() {
        phases.change(State.CLOSED::equals, circuit()::transitionToOpenState, Cause.OTHER_INSTANCES);
    }

    /** Closes the breaker, and clears its window of recorded calls. */
    public void close() {
        phases.change(state -> true, circuit()::reset, Cause.OWN_FAILURES);
    }

    /** Takes the breaker out of use. An open breaker is closed, since no operator could close it afterwards. */
    void retire() {
        phases.silence();
        if (isOpen()) {
            close();
        }
    }

    /** How much longer the breaker stays open because of failures on this instance; zero if it is not open for that. */
    public Duration timeOpenOnOwnFailures() {
        Phase current = phases.current();
        boolean own = current.state == State.OPEN && current.cause != Cause.OTHER_INSTANCES;
        return Duration.ofNanos(own ? Math.max(0, nanosLeft(current)) : 0);
    }

    public String name() {
        return name;
    }

    public BreakerSettings settings() {
        return settings;
    }

    public CircuitBreaker circuit() {
        return circuit.delegate;
    }

    public BaseBreakerConfig baseConfig() {
        return baseConfig;
    }

    public @Nullable Bulkhead bulkhead() {
        return bulkhead;
    }

    public MeteredCallTotals calls() {
        return circuit.calls;
    }

    public State state() {
        return phases.current().state;
    }

    public long refusedOpen() {
        return refusedOpen.sum();
    }

    public long refusedFull() {
        return refusedFull.sum();
    }

    private Duration timeLeft(Phase current) {
        return switch (current.state) {
            case OPEN -> Duration.ofNanos(Math.max(1, nanosLeft(current)));
            case HALF_OPEN, CLOSED -> RETRY_AFTER_WHILE_PROBING;
            default -> settings.openFor();
        };
    }

    private long nanosLeft(Phase open) {
        return open.openFor - (nanos.getAsLong() - open.since);
    }
}
