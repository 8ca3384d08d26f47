package dev.sluice.internal.entry.http;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.util.List;
import org.springframework.core.io.buffer.DataBufferLimitException;

/** The progress of a request's body, which tells a slow or faulty client from a slow or faulty backend. */
public final class UploadTracker {

    private long demand;
    private long waitingSince;
    private long waited;
    private boolean begun;
    private boolean ended;
    private boolean complete;
    private boolean failed;

    public synchronized void requested(long parts) {
        if (demand == 0) {
            waitingSince = System.nanoTime();
        }
        demand = ended ? 0 : Math.min(Integer.MAX_VALUE, demand + Math.min(Integer.MAX_VALUE, parts));
    }

    public synchronized void received() {
        begun = true;
        if (demand == 1) {
            stopWaiting();
        } else if (demand > 1) {
            demand--;
        }
    }

    public synchronized void completed() {
        complete |= !ended;
        cancelled();
    }

    /** Only the first end counts, since a second reader of the body gets an error that is not the client's. */
    public synchronized void failed() {
        failed |= !ended;
        cancelled();
    }

    public synchronized void cancelled() {
        stopWaiting();
        ended = true;
    }

    /** A backend's answer can be too large as well, so this body must have been left unfinished. */
    private synchronized boolean explains(List<Throwable> causes) {
        return failed
                || (begun && !complete && causes.stream().anyMatch(DataBufferLimitException.class::isInstance))
                || DecodingFaults.isAmong(causes);
    }

    private void stopWaiting() {
        waited = waited();
        demand = 0;
    }

    /** The nanoseconds for which the server has wanted more than the client had sent. */
    private synchronized long waited() {
        return demand == 0 ? waited : waited + System.nanoTime() - waitingSince;
    }

    Share fromNow() {
        return new Share();
    }

    /** The part of the upload that falls within one call. */
    final class Share {
        private final long start = System.nanoTime();
        private final long waitedBefore = UploadTracker.this.waited();

        long waited() {
            return UploadTracker.this.waited() - waitedBefore;
        }

        /** Whether the call timed out after waiting for its client for most of the time. */
        boolean explainsTimeout(Outcome outcome) {
            return outcome.status() == 504 && 2 * waited() > System.nanoTime() - start;
        }

        /** Whether the call failed on a body that broke off, was too large or could not be decoded. */
        boolean explainsFailure(Outcome outcome) {
            return outcome.status() >= 500
                    && explains(Throwables.causes(outcome.exception()).toList());
        }
    }
}
