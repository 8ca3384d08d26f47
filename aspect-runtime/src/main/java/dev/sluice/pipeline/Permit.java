package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.CallTimeoutException;
import dev.sluice.FailedResponseException;
import dev.sluice.breaker.Breaker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The call may run, and must then be settled or cancelled. Only the first of those counts. */
public final class Permit implements Admission {

    private static final AtomicIntegerFieldUpdater<Permit> SETTLED =
            AtomicIntegerFieldUpdater.newUpdater(Permit.class, "settled");

    static final Permit UNWATCHED = new Permit(null, null, null);

    /** Charges that depend on how the call ends. */
    interface Charges {
        /** @param outcome null if the call was cancelled, and so stays charged */
        void settle(@Nullable Outcome outcome);
    }

    private final @Nullable Protection protection;
    private final Breaker.@Nullable Ticket ticket;
    private final @Nullable Charges charges;
    private volatile int settled;
    private volatile boolean answering;

    Permit(@Nullable Protection protection, Breaker.@Nullable Ticket ticket, @Nullable Charges charges) {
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
        return !answering && settled == 0;
    }

    /** A stream gave an element. That ends its timing and its probe, and no fallback can follow. */
    public void answering() {
        if (ticket != null && !answering) {
            answering = true;
            ticket.answered();
        }
    }

    /** Records how the call ended, and returns the failure if a fallback is to answer it. */
    public @Nullable Failure settle(Outcome outcome) {
        if (!isWatched() || !SETTLED.compareAndSet(this, 0, 1)) {
            return null;
        }
        Failure failure = protection == null || ticket == null ? null : record(outcome, protection, ticket);
        if (charges != null) {
            charges.settle(outcome);
        }
        return failure;
    }

    private @Nullable Failure record(Outcome outcome, Protection protection, Breaker.Ticket ticket) {
        Breaker.Result result = protection.failures().judge(outcome);
        if (result != Breaker.Result.FAILURE) {
            ticket.close(result, null);
            return null;
        }
        Throwable cause =
                requireNonNullElseGet(outcome.exception(), () -> new FailedResponseException(outcome.status()));
        ticket.close(result, cause);
        return protection.fallback() == null || answering ? null : new Failure(cause, protection.fallback());
    }

    /** The caller gave up, which says nothing against what was called. */
    public void cancel() {
        if (!isWatched() || !SETTLED.compareAndSet(this, 0, 1)) {
            return;
        }
        if (ticket != null) {
            ticket.close(answering ? Breaker.Result.SUCCESS : Breaker.Result.IGNORED, null);
        }
        if (charges != null) {
            charges.settle(null);
        }
    }
}
