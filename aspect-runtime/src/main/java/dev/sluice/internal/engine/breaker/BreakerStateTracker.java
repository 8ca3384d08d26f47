package dev.sluice.internal.engine.breaker;

import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.breaker.Resilience4jBreaker.Opening;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** A circuit's state and since when it has had it, which Resilience4j does not tell; and the changes forced on it. */
final class BreakerStateTracker {

    /** Why an open breaker is open. */
    enum Cause {
        OWN_FAILURES,
        /** The breaker that this one replaced had opened, so Resilience4j's timer started late. */
        INHERITED,
        OTHER_INSTANCES
    }

    /** One stay in one state. */
    static final class Phase {
        final State state;
        final long since;
        /** If it is open, for how long. That can differ from one opening to the next. */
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

        /** When the probes have not answered for as long as it was open, one more may go. Theirs still count. */
        boolean startsProbe(boolean permitted, long now, long maxWait) {
            if (permitted) {
                lastProbe.set(now);
                return true;
            }
            long last = lastProbe.get();
            return now - last >= maxWait && lastProbe.compareAndSet(last, now);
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

    /** Takes over from a predecessor, before the first call. One that was probing probes again at once. */
    void inherit(BreakerStateTracker predecessor) {
        Phase last = predecessor.current();
        predecessor.silence();
        // Any other state is the initial one of a new configuration.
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

    /** Late results can still notice the circuit's transitions, which are then no longer this one's to tell. */
    void silence() {
        listener = new SluiceListener() {};
    }

    /** Notices transitions by looking, since a listener would make Resilience4j build an event for every call. */
    Phase current() {
        Phase current = phase;
        return goesOn(current, circuit.delegate.getState())
                ? current
                : change(state -> false, () -> {}, Cause.OWN_FAILURES);
    }

    /** Makes a transition if the circuit's state calls for it, and tells the listener of any that has happened. */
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
            after = forced || !goesOn(before, state) ? begin(state, forced ? cause : Cause.OWN_FAILURES) : before;
            phase = after;
        }
        if (after.state != before.state) {
            listener.onTransition(circuit.delegate.getName(), before.state, after.state);
        }
        return after;
    }

    /** Between two looks, another user of the circuit can probe and open it again. */
    private boolean goesOn(Phase last, State state) {
        return last.state == state && !(state == State.OPEN && circuit.hasOpened());
    }

    private Phase begin(State state, Cause cause) {
        Opening opening = state == State.OPEN ? circuit.takeOpening() : null;
        return opening == null
                ? new Phase(state, nanos.getAsLong(), usualOpenFor, cause)
                : new Phase(state, opening.since(), opening.duration(), cause);
    }
}
