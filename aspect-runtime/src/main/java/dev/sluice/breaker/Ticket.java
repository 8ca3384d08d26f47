package dev.sluice.breaker;

import dev.sluice.CallTimeoutException;
import dev.sluice.breaker.Breaker.Result;
import dev.sluice.breaker.Phases.Phase;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A call that a breaker let through. To be closed once. */
public final class Ticket implements Breaker.Entry {
    private final Breaker breaker;
    private final Phase issuedIn;
    private final long start;

    private volatile long timeToAnswer;

    /** Only a probe can be recorded twice: when it answers, and when it ends. */
    private final @Nullable AtomicBoolean recorded;

    private final @Nullable Slot slot;
    private @Nullable LongSupplier excluded;

    Ticket(Breaker breaker, Phase issuedIn) {
        this.breaker = breaker;
        this.start = breaker.nanos.getAsLong();
        this.slot = breaker.bulkhead == null ? null : new Slot(breaker.bulkhead);
        this.issuedIn = issuedIn;
        this.recorded = issuedIn.state == State.HALF_OPEN ? new AtomicBoolean() : null;
    }

    /** The call began its answer, which may go on for hours. That is how long it took, and enough for a probe. */
    public void answered() {
        stopClock();
        if (issuedIn.state == State.HALF_OPEN) {
            record(Result.SUCCESS, null, timeToAnswer);
        }
    }

    public void stopClock() {
        timeToAnswer = elapsed();
    }

    /** To be called before the call runs. */
    public void excludeFromTime(LongSupplier waited) {
        excluded = waited;
    }

    public boolean isSlow() {
        return duration() > breaker.policy().slowCall().toNanos();
    }

    public void freeSlot() {
        if (slot != null) {
            slot.free();
        }
    }

    public Runnable keepSlot() {
        return slot == null ? () -> {} : slot.keep();
    }

    public void close(Result result, @Nullable Throwable cause) {
        long duration = duration();
        if (breaker.bulkhead != null && (result == Result.SUCCESS || cause instanceof CallTimeoutException)) {
            breaker.bulkhead.sample(start, duration, cause != null);
        }
        freeSlot();
        record(result, cause, duration);
    }

    private long duration() {
        return timeToAnswer > 0 ? timeToAnswer : elapsed();
    }

    private long elapsed() {
        return Math.max(1, breaker.nanos.getAsLong() - start - (excluded == null ? 0 : excluded.getAsLong()));
    }

    private void record(Result result, @Nullable Throwable cause, long duration) {
        if ((recorded != null && recorded.getAndSet(true)) || breaker.phases.current() != issuedIn) {
            return;
        }
        switch (result) {
            case SUCCESS -> breaker.circuit.onSuccess(duration, TimeUnit.NANOSECONDS);
            case FAILURE -> breaker.circuit.onError(duration, TimeUnit.NANOSECONDS, cause);
            case IGNORED -> breaker.circuit.releasePermission();
        }
        breaker.phases.current();
    }
}
