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
 * The call may run. The permit has a list of what the call {@linkplain Hold holds}, and times it for its breaker.
 *
 * <p>Three flags make up its state, and any thread may set them. SETTLED is set by the first {@link #settle} or {@link
 * #cancel}; later ones do nothing. FREED is set with it, or earlier by {@link #freeSlot}. WORKING is set while a future
 * runs, which can outlast its timeout. The holds are released by whoever makes the permit FREED and not WORKING.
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

    // These two are complete before the call runs.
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

    /** False if it holds nothing, so that an entry point need not find out how the call ends. */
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

    /** A stream gave an element, or a response was committed. That stops the clock, and no fallback can follow. */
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

    /** The call's duration ends now, unless its response has begun. A later call of this method moves the end. */
    public void stopClock() {
        if (!responding) {
            stoppedAfter = elapsed();
        }
    }

    /** @param waited the nanoseconds that the call has so far spent waiting for its client */
    public void excludeFromTime(LongSupplier waited) {
        excluded = waited;
    }

    /** The call no longer counts as in flight, although it is not settled yet. */
    public void freeSlot() {
        releaseIfFirst(set(FREED));
    }

    /** The call counts as in flight, even once it is settled, until the returned task has run. */
    public Runnable keepSlot() {
        return (set(WORKING) & FREED) != 0 ? () -> {} : this::onWorkEnded;
    }

    public boolean isFailure(Outcome outcome) {
        return protection != null && protection.failures().classify(outcome) == Outcome.Kind.FAILURE;
    }

    /** What a fallback would be given for a failure, if one can still answer. Asking records nothing. */
    public @Nullable FallbackCall failureOf(Outcome outcome) {
        return protection == null || protection.fallback() == null || responding
                ? null
                : new FallbackCall(cause(outcome), protection.fallback());
    }

    @Override
    public @Nullable FallbackCall returned(Outcome outcome, Fallback fallback) {
        return fallback.ifAnswerable(settle(outcome));
    }

    /** Records how the call ended, and returns the failure if a fallback is to answer it. */
    public @Nullable FallbackCall settle(Outcome outcome) {
        return settle(outcome, outcome);
    }

    /** @param delivered the outcome as the client saw it, which is what {@code refundIf} goes by */
    public @Nullable FallbackCall settle(Outcome outcome, Outcome delivered) {
        int before = set(SETTLED | FREED);
        if ((before & SETTLED) != 0) {
            return null;
        }
        try {
            Outcome.Kind kind = protection == null
                    ? Outcome.Kind.IGNORED
                    : protection.failures().classify(outcome);
            boolean failed = kind == Outcome.Kind.FAILURE;
            settleHolds(delivered, kind, failed ? cause(outcome) : null);
            return failed ? failureOf(outcome) : null;
        } finally {
            releaseIfFirst(before);
        }
    }

    /** The caller gave up. The breaker ignores the call, unless it had responded or was slow already. */
    public void cancel() {
        int before = set(SETTLED | FREED);
        if ((before & SETTLED) == 0) {
            boolean slow = protection != null
                    && duration() > protection.breaker().policy().slowCall().toNanos();
            settleHolds(null, responding || slow ? Outcome.Kind.SUCCESS : Outcome.Kind.IGNORED, null);
            releaseIfFirst(before);
        }
    }

    private void settleHolds(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause) {
        long nanos = duration();
        for (Hold hold : holds) {
            hold.settle(outcome, kind, cause, nanos);
        }
    }

    private void onWorkEnded() {
        if ((STATE.getAndAdd(this, -WORKING) & FREED) != 0) {
            releaseIfFirst(0);
        }
    }

    private void releaseIfFirst(int before) {
        if ((before & (FREED | WORKING)) == 0) {
            for (Hold hold : holds) {
                hold.release();
            }
        }
    }

    /** Returns the state before. */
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
