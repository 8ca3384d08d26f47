package dev.sluice.internal.entry;

import dev.sluice.SluiceListener;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.http.HttpRequestView;

/** Gets the pipeline's decision for an entry point, and reports it to the HTTP response and the listeners. */
public record CallAdmitter(Pipeline pipeline, CallThreads threads, SluiceListener listener) {

    /** Blocks this thread until the call is decided. */
    public Admission conclude(PendingAdmission pending, RequestView request) {
        Admission admission =
                request instanceof HttpRequestView http ? report(pending.conclude(), http) : pending.conclude();
        if (admission instanceof Refusal refusal) {
            Permit charged = refusal.limitsToSettle();
            if (charged != null && !(request instanceof HttpRequestView http && http.settlesAfterFallback(charged))) {
                charged.settle(new Outcome(
                        null, refusal.exception(), refusal.exception().status(), true));
            }
            listener.onRefusal(refusal.exception(), refusal.key());
        }
        return admission;
    }

    /** Like {@link #conclude}, but throws rather than block an event loop. {@code what} names the call in the error. */
    public Admission await(PendingAdmission pending, RequestView request, Object what) {
        if (!pending.isDecided() && threads.eventLoops().isCurrent()) {
            pending.abandon();
            throw CallThreads.wouldBlock(what);
        }
        return conclude(pending, request);
    }

    private static Admission report(Admission admission, HttpRequestView request) {
        try {
            return request.report(admission);
        } catch (RuntimeException e) {
            Permit permit = admission instanceof Refusal refusal ? refusal.limitsToSettle() : (Permit) admission;
            if (permit != null) {
                permit.cancel();
            }
            throw e;
        }
    }
}
