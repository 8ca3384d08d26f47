package dev.sluice.internal.entry.http;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Permit;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What limits hold for a whole request. A breaker judges each attempt, but these limits outlast retries and fallbacks:
 * they are settled by the status that the client gets, and keep their slots until the response, or the WebSocket that
 * it opened, ends.
 */
final class RequestLimits {

    private final Permit permit;
    private final HttpRequestView request;
    private final Runnable releaseSlots;

    RequestLimits(Permit permit, HttpRequestView request) {
        this.permit = permit;
        this.request = request;
        this.releaseSlots = permit.deferRelease();
    }

    /** An error is settled before the client sees it, so that the client's next attempt finds the refund or block. */
    void committed(Outcome sent, @Nullable Throwable late) {
        Outcome real = request.realOutcome(sent);
        if (real.status() >= 400) {
            settle(real, late);
        }
    }

    /** @param afterLastUse runs a task once the client no longer uses what the request opened */
    void ended(@Nullable Outcome delivered, @Nullable Throwable late, Executor afterLastUse) {
        try {
            if (delivered == null) {
                permit.cancel();
            } else {
                settle(request.realOutcome(delivered), late);
            }
        } finally {
            afterLastUse.execute(releaseSlots);
        }
    }

    void refundEarly() {
        permit.refundEarly();
    }

    private void settle(Outcome outcome, @Nullable Throwable late) {
        permit.settle(late == null ? outcome : new Outcome(null, late, outcome.status(), outcome.refused()));
    }
}
