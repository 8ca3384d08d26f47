package dev.sluice.internal.engine.breaker;

import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.breaker.Resilience4jBreaker.Opening;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Tracks a Resilience4j breaker's state and when that state began, which Resilience4j does not expose.
 *
 * <p>{@link #change} starts a new {@link Phase} when Sluice forces a transition or notices one of Resilience4j's. The
 * phase is read without a lock, and replaced under this object's lock. The listener is called outside the lock.
 */
final class BreakerStateTracker {

    /** Why an open breaker is open. */
    enum Cause {
        OWN_FAILURES,
        /** The breaker that this one replaced was open, so Resilience4j's own timer started too late. */
        INHERITED,
        OTHER_INSTANCES
    }

    /** One uninterrupted period in one state. */
    static final class Phase {
        final State state;
        final long since;
        /** How long an OPEN phase lasts. With back-off, that differs from one opening to the next. */
        final long openFor;

        final Cause cause;
        private final AtomicLong lastProbe;

        Phase(State state, long since, long openFor, Cause cause) {
            this.state = state;
            this.since = since;
            this.openFor = openFor;
            this.cause = cause;
            this.lastProbe = new AtomicLong(since);
        }

        /** Allows an extra probe if none has started for {@code probeTimeout}. Earlier probes' results still count. */
        boolean tryStartProbe(boolean permitted, long now, long probeTimeout) {
            if (permitted) {
                lastProbe.set(now);
                return true;
            }
            long last = lastProbe.get();
            return now - last >= probeTimeout && lastProbe.compareAndSet(last, now);
        }
    }

    private final Resilience4jBreaker circuit;
    private final long usualOpenFor;
    private final LongSupplier nanos;
    private volatile SluiceListener listener;
    private volatile Phase phase;

    BreakerStateTracker(Resilience4jBreaker circuit, long usualOpenFor, LongSupplier nanos, SluiceListener listener) {
        this.circuit = circuit;
        this.usualOpenFor = usualOpenFor;
        this.nanos = nanos;
        this.listener = listener;
        this.phase = begin(circuit.delegate.getState(), Cause.OWN_FAILURES);
    }

    /** Copies a replaced breaker's state, before the first call. If that was half-open, the next call is a probe. */
    void inherit(BreakerStateTracker predecessor) {
        Phase last = predecessor.current();
        predecessor.silence();
        // The new configuration has an initial state of its own, such as DISABLED, which takes precedence.
        if (phase.state != State.CLOSED && phase.state != last.state) {
            return;
        }
        if (last.state == State.FORCED_OPEN) {
            circuit.delegate.transitionToForcedOpenState();
        } else if (last.state == State.OPEN || last.state == State.HALF_OPEN) {
            circuit.delegate.transitionToOpenState();
        }
        Phase next =
                begin(circuit.delegate.getState(), last.cause == Cause.OTHER_INSTANCES ? last.cause : Cause.INHERITED);
        phase = new Phase(next.state, last.since, last.state == State.HALF_OPEN ? 0 : next.openFor, next.cause);
    }

    /** Stops notifying the listener. Late results can still reach a breaker that has been replaced or retired. */
    void silence() {
        listener = new SluiceListener() {};
    }

    /** Polls for transitions, since an event consumer would make Resilience4j build an event for every call. */
    Phase current() {
        Phase current = phase;
        return isSamePhase(current, circuit.delegate.getState())
                ? current
                : change(state -> false, () -> {}, Cause.OWN_FAILURES);
    }

    /** Runs the transition if {@code applies} accepts the state. Notifies the listener of any change, forced or not. */
    Phase change(Predicate<State> applies, Runnable transition, Cause cause) {
        Phase before;
        Phase after;
        synchronized (this) {
            before = phase;
            boolean forced = applies.test(circuit.delegate.getState());
            if (forced) {
                transition.run();
            }
            State state = circuit.delegate.getState();
            after = forced || !isSamePhase(before, state) ? begin(state, forced ? cause : Cause.OWN_FAILURES) : before;
            phase = after;
        }
        if (after.state != before.state) {
            listener.onTransition(circuit.delegate.getName(), before.state, after.state);
        }
        return after;
    }

    /** Equal states are not enough: between two polls, other users of the breaker can probe it and open it again. */
    private boolean isSamePhase(Phase last, State state) {
        return last.state == state && !(state == State.OPEN && circuit.hasOpened());
    }

    private Phase begin(State state, Cause cause) {
        Opening opening = state == State.OPEN ? circuit.takeOpening() : null;
        return opening == null
                ? new Phase(state, nanos.getAsLong(), usualOpenFor, cause)
                : new Phase(state, opening.since(), opening.duration(), cause);
    }
}
