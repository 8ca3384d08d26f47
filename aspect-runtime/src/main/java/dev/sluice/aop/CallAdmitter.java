package dev.sluice.aop;

import dev.sluice.SluiceListener;
import dev.sluice.expression.Caller;
import dev.sluice.http.WebCaller;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Refusal;

/** How every entry point uses the pipeline. It passes each admission on to the call's request and to the listeners. */
public record CallAdmitter(Pipeline pipeline, Threads threads, SluiceListener listener) {

    /** Blocks this thread until the call is decided. */
    public Admission conclude(Attempt attempt, Caller caller) {
        Admission admission =
                caller instanceof WebCaller request ? request.report(attempt.conclude()) : attempt.conclude();
        if (admission instanceof Refusal refusal) {
            listener.onRefusal(refusal.exception(), refusal.key());
        }
        return admission;
    }

    /**
     * The same, but throws where that would block an event loop.
     *
     * @param what names the call in the error
     */
    public Admission await(Attempt attempt, Caller caller, Object what) {
        if (!attempt.isDecided() && threads.eventLoops().isCurrent()) {
            attempt.abandon();
            throw Threads.wouldBlock(what);
        }
        return conclude(attempt, caller);
    }
}
