package dev.sluice.breaker;

import dev.sluice.CallRejectedException;
import dev.sluice.CallTimeoutException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A Resilience4j breaker, with what that lacks: it knows how long it will stay open, takes no late result for a probe,
 * and does not stay half-open behind a probe that hangs.
 */
public final class Breaker {

    private static final Duration WHILE_PROBING = Duration.ofSeconds(1);

    /** What a call says about the health of what was called. */
    public enum Result {
        SUCCESS,
        FAILURE,
        IGNORED
    }

    /** Whether a call may pass. */
    public sealed interface Entry permits Ticket, Denied {}

    /** It may not. */
    public record Denied(CallRejectedException exception) implements Entry {}

    private final String name;
    private final BreakerPolicy policy;
    private final CircuitBreaker circuit;
    private final LongSupplier nanos;
    private final @Nullable Bulkhead bulkhead;
    private volatile Phase phase;

    Breaker(String name, BreakerPolicy policy, CircuitBreaker circuit, LongSupplier nanos) {
        this.name = name;
        this.policy = policy;
        this.circuit = circuit;
        this.nanos = nanos;
        this.bulkhead = policy.concurrency() == null ? null : new Bulkhead(policy.concurrency(), nanos.getAsLong());
        this.phase = new Phase(circuit.getState(), nanos.getAsLong());
    }

    public Entry enter() {
        if (bulkhead != null && !bulkhead.tryEnter()) {
            return new Denied(new CapacityExceededException(name, "Too many calls are in flight."));
        }
        boolean permitted = circuit.tryAcquirePermission();
        Phase current = phase();
        if (current.state == State.HALF_OPEN) {
            permitted = current.startsProbe(
                    permitted, nanos.getAsLong(), policy.openFor().toNanos());
        }
        if (!permitted && bulkhead != null) {
            bulkhead.leave();
        }
        return permitted ? new Ticket(current) : new Denied(new CircuitOpenException(name, timeLeft(current)));
    }

    public String name() {
        return name;
    }

    void reset() {
        circuit.reset();
        phase = new Phase(circuit.getState(), nanos.getAsLong());
    }

    BreakerPolicy policy() {
        return policy;
    }

    private Duration timeLeft(Phase current) {
        return switch (current.state) {
            case OPEN ->
                Duration.ofNanos(Math.max(1, current.since + policy.openFor().toNanos() - nanos.getAsLong()));
            case HALF_OPEN -> WHILE_PROBING;
            default -> policy.openFor();
        };
    }

    /** Notices transitions by looking, since a listener would make Resilience4j build an event for every call. */
    private Phase phase() {
        Phase current = phase;
        if (current.state == circuit.getState()) {
            return current;
        }
        synchronized (this) {
            State state = circuit.getState();
            if (phase.state != state) {
                phase = new Phase(state, nanos.getAsLong());
            }
            return phase;
        }
    }

    /** One stay in one state. */
    private static final class Phase {
        final State state;
        final long since;
        final AtomicLong lastProbe;

        Phase(State state, long since) {
            this.state = state;
            this.since = since;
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

    /** A call that passed. To be closed once. */
    public final class Ticket implements Entry {
        private final Phase issuedIn;
        private final long start = nanos.getAsLong();

        private volatile long timeToAnswer = -1;
        private final AtomicBoolean recorded = new AtomicBoolean();

        private Ticket(Phase issuedIn) {
            this.issuedIn = issuedIn;
        }

        /** The call began its answer, which may go on for hours. That is how long it took, and enough for a probe. */
        public void answered() {
            timeToAnswer = nanos.getAsLong() - start;
            if (issuedIn.state == State.HALF_OPEN) {
                record(Result.SUCCESS, null, timeToAnswer);
            }
        }

        public void close(Result result, @Nullable Throwable cause) {
            long duration = timeToAnswer >= 0 ? timeToAnswer : nanos.getAsLong() - start;
            if (bulkhead != null) {
                if (result == Result.SUCCESS || cause instanceof CallTimeoutException) {
                    bulkhead.sample(start, duration, cause != null);
                }
                bulkhead.leave();
            }
            record(result, cause, duration);
        }

        private void record(Result result, @Nullable Throwable cause, long duration) {
            if (recorded.getAndSet(true) || phase() != issuedIn) {
                return;
            }
            switch (result) {
                case SUCCESS -> circuit.onSuccess(duration, TimeUnit.NANOSECONDS);
                case FAILURE -> circuit.onError(duration, TimeUnit.NANOSECONDS, cause);
                case IGNORED -> circuit.releasePermission();
            }
            phase();
        }
    }
}
