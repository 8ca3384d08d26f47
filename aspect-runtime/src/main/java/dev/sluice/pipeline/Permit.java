package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.CallTimeoutException;
import dev.sluice.FailedResponseException;
import dev.sluice.breaker.Breaker;
import dev.sluice.breaker.Ticket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The call may run, and must then be settled or cancelled. Only the first of those counts. */
public final class Permit implements Admission, Settlement {

    private static final AtomicIntegerFieldUpdater<Permit> SETTLED =
            AtomicIntegerFieldUpdater.newUpdater(Permit.class, "settled");

    static final Permit UNWATCHED = new Permit(null, null, null);

    /** Charges that depend on how the call ends. */
    interface Charges {
        /** @param outcome null if the call was cancelled, and so stays charged */
        void settle(@Nullable Outcome outcome);
    }

    private final @Nullable Protection protection;
    private final @Nullable Ticket ticket;
    private final @Nullable Charges charges;
    private volatile int settled;
    private volatile boolean answering;

    Permit(@Nullable Protection protection, @Nullable Ticket ticket, @Nullable Charges charges) {
        this.charges = charges;
        this.protection = protection;
        this.ticket = ticket;
    }

    /** False if nothing depends on the outcome, so an adapter need not find it out. */
    public boolean isWatched() {
        return ticket != null || charges != null;
    }

    /** How long the call may take to begin its answer. */
    public Optional<Duration> timeout() {
        return Optional.ofNullable(protection == null ? null : protection.timeout());
    }

    public boolean hasFallback() {
        return protection != null && protection.fallback() != null;
    }

    public CallTimeoutException timedOut() {
        return new CallTimeoutException(requireNonNull(protection).breaker().name());
    }

    /** Whether the call has yet to begin its answer. */
    public boolean isSilent() {
        return !answering && !isSettled();
    }

    public boolean isSettled() {
        return settled != 0;
    }

    /** A stream gave an element, or a response was committed. That ends its timing and its probe, and no fallback can follow. */
    public void answering() {
        if (ticket != null && isSilent()) {
            answering = true;
            ticket.answered();
        }
    }

    /** Its time ends here, unless it has begun its answer, or this is called again. */
    public void stopClock() {
        if (ticket != null && !answering) {
            ticket.stopClock();
        }
    }

    /** @param waited the nanoseconds that it has so far spent waiting for its caller */
    public void excludeFromTime(LongSupplier waited) {
        if (ticket != null) {
            ticket.excludeFromTime(waited);
        }
    }

    /** Leaves the count of calls in flight before it is settled. */
    public void freeSlot() {
        if (ticket != null) {
            ticket.freeSlot();
        }
    }

    /** Stays among the calls in flight, even once it is settled, until the returned task has run. */
    public Runnable keepSlot() {
        return ticket == null ? () -> {} : ticket.keepSlot();
    }

    public boolean isFailure(Outcome outcome) {
        return protection != null && protection.failures().judge(outcome) == Breaker.Result.FAILURE;
    }

    /** What a fallback would be given for a failure, if one can still answer. Asking records nothing. */
    public @Nullable Failure failureOf(Outcome outcome) {
        return protection == null || protection.fallback() == null || answering
                ? null
                : new Failure(cause(outcome), protection.fallback());
    }

    @Override
    public @Nullable Failure returned(Outcome outcome, Fallback fallback) {
        return fallback.ifAnswerable(settle(outcome));
    }

    public @Nullable Failure settle(Outcome outcome) {
        return settle(outcome, outcome.status());
    }

    /**
     * Records how the call ended, and returns the failure if a fallback is to answer it.
     *
     * @param told the status that its caller got, which is the one that {@code refundIf} sees
     */
    public @Nullable Failure settle(Outcome outcome, int told) {
        if (!isWatched() || !SETTLED.compareAndSet(this, 0, 1)) {
            return null;
        }
        boolean failed = false;
        if (protection != null && ticket != null) {
            Breaker.Result result = protection.failures().judge(outcome);
            failed = result == Breaker.Result.FAILURE;
            ticket.close(result, failed ? cause(outcome) : null);
        }
        if (charges != null) {
            charges.settle(outcome.withStatus(told));
        }
        return failed ? failureOf(outcome) : null;
    }

    private static Throwable cause(Outcome outcome) {
        return requireNonNullElseGet(outcome.exception(), () -> new FailedResponseException(outcome.status()));
    }

    /** The caller gave up. That says nothing against what was called, unless it was slow already. */
    public void cancel() {
        if (!isWatched() || !SETTLED.compareAndSet(this, 0, 1)) {
            return;
        }
        if (ticket != null) {
            ticket.close(answering || ticket.isSlow() ? Breaker.Result.SUCCESS : Breaker.Result.IGNORED, null);
        }
        if (charges != null) {
            charges.settle(null);
        }
    }
}
