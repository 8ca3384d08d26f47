package dev.sluice.breaker;

import dev.sluice.SluiceListener;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** A circuit's state and since when it has had it, which Resilience4j does not tell; and the changes forced on it. */
final class Phases {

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
        final Cause cause;
        private final AtomicLong lastProbe;

        Phase(State state, long since, Cause cause) {
            this.state = state;
            this.since = since;
            this.cause = cause;
            this.lastProbe = new AtomicLong(since);
        }

        /** When the probes have not answered for as long as it was open, one more may go. Theirs still count. */
        boolean startsProbe(boolean permitted, long now, long patience) {
            if (permitted) {
                lastProbe.set(now);
                return true;
            }
            long last = lastProbe.get();
            return now - last >= patience && lastProbe.compareAndSet(last, now);
        }
    }

    private final CircuitBreaker circuit;
    private final LongSupplier nanos;
    private final SluiceListener listener;
    private volatile Phase phase;

    Phases(CircuitBreaker circuit, LongSupplier nanos, SluiceListener listener) {
        this.circuit = circuit;
        this.nanos = nanos;
        this.listener = listener;
        this.phase = new Phase(circuit.getState(), nanos.getAsLong(), Cause.OWN_FAILURES);
    }

    /** Takes over from a predecessor, before the first call. One that was probing probes again at once. */
    void inherit(Phase last, long openFor) {
        if (last.state == State.FORCED_OPEN) {
            circuit.transitionToForcedOpenState();
        } else if (last.state == State.OPEN || last.state == State.HALF_OPEN) {
            circuit.transitionToOpenState();
        }
        phase = new Phase(
                circuit.getState(),
                last.state == State.HALF_OPEN ? last.since - openFor : last.since,
                last.cause == Cause.OTHER_INSTANCES ? last.cause : Cause.INHERITED);
    }

    /** Notices transitions by looking, since a listener would make Resilience4j build an event for every call. */
    Phase current() {
        Phase current = phase;
        return current.state == circuit.getState() ? current : change(state -> false, () -> {}, Cause.OWN_FAILURES);
    }

    /** Makes a transition if the circuit's state calls for it, and tells the listener of any that has happened. */
    Phase change(Predicate<State> applies, Runnable transition, Cause cause) {
        Phase before;
        Phase after;
        synchronized (this) {
            before = phase;
            boolean forced = applies.test(circuit.getState());
            if (forced) {
                transition.run();
            }
            State state = circuit.getState();
            after = forced || state != before.state
                    ? new Phase(state, nanos.getAsLong(), forced ? cause : Cause.OWN_FAILURES)
                    : before;
            phase = after;
        }
        if (after.state != before.state) {
            listener.onTransition(circuit.getName(), before.state, after.state);
        }
        return after;
    }
}
