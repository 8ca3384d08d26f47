package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.CallTimeoutException;
import dev.sluice.FailedResponseException;
import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.breaker.CircuitProtection;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a call run. Keeps the call's {@linkplain Hold holds}, and times the call for its breaker.
 *
 * <p>The state is three flags, which any thread may set atomically. SETTLED is set by the first {@link #settle} or
 * {@link #cancel}; later ones do nothing. FREED is set with SETTLED, or earlier by {@link #releaseHolds}. WORKING is set
 * while a future runs, which can outlast its timeout. The thread that makes the permit FREED and not WORKING releases
 * the holds. {@code holds} and {@code excluded} are written only before the call runs.
 */
public final class Permit implements Admission, Settlement {

    private static final int SETTLED = 1;
    private static final int FREED = 2;
    private static final int WORKING = 4;
    private static final AtomicIntegerFieldUpdater<Permit> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Permit.class, "state");
    private static final Hold[] NOTHING = {};

    private final @Nullable CircuitProtection protection;
    private final @Nullable LimitCheck<?> first;
    private final long start;

    private Hold[] holds = NOTHING;
    private @Nullable LongSupplier excluded;

    private volatile int state;
    private volatile boolean responding;
    private volatile long stoppedAfter;

    Permit(@Nullable CircuitProtection protection, @Nullable LimitCheck<?> first) {
        this.protection = protection;
        this.first = first;
        this.start = protection == null ? 0 : protection.now();
    }

    void hold(Hold hold) {
        holds = Arrays.copyOf(holds, holds.length + 1);
        holds[holds.length - 1] = hold;
    }

    @Override
    public List<LimitStatus> limits() {
        return LimitCheck.statuses(first);
    }

    /** Whether a limit needs to know how, or when, the call ends. */
    public boolean holdsLimits() {
        for (Hold hold : holds) {
            if (hold instanceof GrantedCharge) {
                return true;
            }
        }
        return false;
    }

    /** Moves what the limits hold to a permit of their own, which can outlast this one. Only before the call runs. */
    public Permit detachLimits() {
        Permit limits = new Permit(null, first);
        Hold[] all = holds;
        holds = NOTHING;
        for (Hold hold : all) {
            (hold instanceof GrantedCharge ? limits : this).hold(hold);
        }
        return limits;
    }

    /** Refunds each limit whose {@code refundIf} is true already, and does not depend on how the call ends. */
    public void refundEarly() {
        for (Hold hold : holds) {
            if (hold instanceof GrantedCharge<?> granted) {
                granted.refundEarly();
            }
        }
    }

    /** False if the permit holds nothing, so that an entry point need not find out how the call ends. */
    public boolean needsOutcome() {
        return holds.length > 0;
    }

    /** How long the call may take to begin its response. */
    public Optional<Duration> timeout() {
        return Optional.ofNullable(protection == null ? null : protection.timeout());
    }

    public CallTimeoutException timedOut() {
        return new CallTimeoutException(requireNonNull(protection).breaker().name());
    }

    public boolean hasFallback() {
        return protection != null && protection.fallback() != null;
    }

    public boolean awaitsResponse() {
        return !responding && !isSettled();
    }

    public boolean isSettled() {
        return (state & SETTLED) != 0;
    }

    /** A stream emitted an element, or a response was committed. Ends the call's duration, and rules out a fallback. */
    public void onResponse() {
        if (protection != null && awaitsResponse()) {
            responding = true;
            long nanos = elapsed();
            stoppedAfter = nanos;
            for (Hold hold : holds) {
                hold.onResponse(nanos);
            }
        }
    }

    /** Ends the call's duration now, unless its response has begun. Calling this again moves the end. */
    public void stopClock() {
        if (!responding) {
            stoppedAfter = elapsed();
        }
    }

    /** @param waited returns the nanoseconds that the call has spent so far waiting for its client's upload */
    public void excludeFromTime(LongSupplier waited) {
        excluded = waited;
    }

    /** Stops counting the call as in flight, although the permit is not settled yet. */
    public void releaseHolds() {
        if (set(FREED) == 0) {
            release();
        }
    }

    /** Keeps the call counted as in flight, even after the permit is settled, until the returned task has run. */
    public Runnable deferRelease() {
        return (set(WORKING) & FREED) != 0 ? () -> {} : this::onWorkEnded;
    }

    public boolean isFailure(Outcome outcome) {
        return protection != null && protection.failures().classify(outcome) == Outcome.Kind.FAILURE;
    }

    /** The fallback call for a failure; null if there is no fallback or the response has begun. Records nothing. */
    public @Nullable FallbackCall fallbackCallFor(Outcome outcome) {
        return protection == null || protection.fallback() == null || responding
                ? null
                : new FallbackCall(cause(outcome), protection.fallback());
    }

    @Override
    public @Nullable FallbackCall returned(Outcome outcome, Fallback fallback) {
        return fallback.ifHandled(settle(outcome));
    }

    /** Records how the call ended. Returns the fallback call if it failed and a fallback can still run, else null. */
    public @Nullable FallbackCall settle(Outcome outcome) {
        return settle(outcome, outcome);
    }

    /** @param delivered the outcome as the client saw it, on which {@code refundIf} is evaluated */
    public @Nullable FallbackCall settle(Outcome outcome, Outcome delivered) {
        Outcome.Kind kind = protection == null || isSettled()
                ? Outcome.Kind.IGNORED
                : protection.failures().classify(outcome);
        boolean failed = kind == Outcome.Kind.FAILURE;
        return settleHolds(delivered, kind, failed ? cause(outcome) : null, duration()) && failed
                ? fallbackCallFor(outcome)
                : null;
    }

    /** Settles a cancelled call. The breaker ignores it, or counts a success if it had responded or was slow. */
    public void cancel() {
        long nanos = duration();
        boolean slow = protection != null
                && nanos > protection.breaker().settings().slowCall().toNanos();
        settleHolds(null, responding || slow ? Outcome.Kind.SUCCESS : Outcome.Kind.IGNORED, null, nanos);
    }

    /** False if the permit was settled already. The bulkhead's hold is first, so it is free before listeners run. */
    private boolean settleHolds(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos) {
        int before = set(SETTLED | FREED);
        if ((before & SETTLED) != 0) {
            return false;
        }
        for (Hold hold : holds) {
            hold.settle(outcome, kind, cause, nanos);
            if (before == 0) {
                hold.release();
            }
        }
        return true;
    }

    private void onWorkEnded() {
        if ((STATE.getAndAdd(this, -WORKING) & FREED) != 0) {
            release();
        }
    }

    private void release() {
        for (Hold hold : holds) {
            hold.release();
        }
    }

    /** Returns the previous state. */
    private int set(int flags) {
        return STATE.getAndAccumulate(this, flags, (old, added) -> old | added);
    }

    private long duration() {
        long stopped = stoppedAfter;
        return stopped > 0 ? stopped : elapsed();
    }

    private long elapsed() {
        return protection == null
                ? 0
                : Math.max(1, protection.now() - start - (excluded == null ? 0 : excluded.getAsLong()));
    }

    private static Throwable cause(Outcome outcome) {
        return requireNonNullElseGet(outcome.exception(), () -> new FailedResponseException(outcome.status()));
    }
}
