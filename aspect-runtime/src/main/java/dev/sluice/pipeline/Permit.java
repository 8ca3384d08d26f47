package dev.sluice.pipeline;

import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.FailedResponseException;
import dev.sluice.breaker.Breaker;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The call may run, and must then be settled or cancelled. Only the first of those counts. */
public final class Permit implements Admission {

    static final Permit UNWATCHED = new Permit(null, null);

    private final @Nullable Protection protection;
    private final Breaker.@Nullable Ticket ticket;
    private final AtomicBoolean settled = new AtomicBoolean();

    Permit(@Nullable Protection protection, Breaker.@Nullable Ticket ticket) {
        this.protection = protection;
        this.ticket = ticket;
    }

    /** False if nothing depends on the outcome, so an adapter need not find it out. */
    public boolean isWatched() {
        return ticket != null;
    }

    /** Records how the call ended, and returns the failure if a fallback is to answer it. */
    public @Nullable Failure settle(Outcome outcome) {
        if (protection == null || ticket == null || !settled.compareAndSet(false, true)) {
            return null;
        }
        Breaker.Result result = protection.judge(outcome);
        if (result != Breaker.Result.FAILURE) {
            ticket.close(result, null);
            return null;
        }
        Throwable cause =
                requireNonNullElseGet(outcome.exception(), () -> new FailedResponseException(outcome.status()));
        ticket.close(result, cause);
        return protection.fallback() == null ? null : new Failure(cause, protection.fallback());
    }

    /** The caller gave up, which says nothing about what was called. */
    public void cancel() {
        if (ticket != null && settled.compareAndSet(false, true)) {
            ticket.close(Breaker.Result.IGNORED, null);
        }
    }
}
