package dev.sluice.internal.entry.http;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.util.List;
import org.springframework.core.io.buffer.DataBufferLimitException;

/**
 * Tracks the progress of a request's body, to tell a slow or faulty client from a slow or faulty backend.
 *
 * <p>The server is waiting for the client while {@code demand} is positive. The first completion, error or cancellation
 * ends the upload; later ones are ignored, as a second reader's error is not the client's. The monitor guards all
 * state.
 */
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

    public synchronized void failed() {
        failed |= !ended;
        cancelled();
    }

    public synchronized void cancelled() {
        stopWaiting();
        ended = true;
    }

    /** A backend's response can exceed the buffer limit too, so that error counts only if this body is unfinished. */
    private synchronized boolean explains(List<Throwable> causes) {
        return failed
                || (begun && !complete && causes.stream().anyMatch(DataBufferLimitException.class::isInstance))
                || DecodingFaults.isAmong(causes);
    }

    private void stopWaiting() {
        waited = waited();
        demand = 0;
    }

    /** The total nanoseconds for which the server has waited for the client to send more. */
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

        /** Whether the call timed out after spending more than half its time waiting for the client. */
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
