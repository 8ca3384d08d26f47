package dev.sluice.http;

import dev.sluice.pipeline.Outcome;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBufferLimitException;

/** The progress of a request's body, which tells a slow or faulty client from a slow or faulty backend. */
public final class Upload {

    /** How the reading of the body ended. */
    public enum End {
        COMPLETE,
        FAILED,
        CANCELLED
    }

    private long demand;
    private long waitingSince;
    private long waited;
    private @Nullable End end;

    public synchronized void requested(long parts) {
        if (demand == 0) {
            waitingSince = System.nanoTime();
        }
        demand = end != null ? 0 : Math.min(Integer.MAX_VALUE, demand + Math.min(Integer.MAX_VALUE, parts));
    }

    public synchronized void received() {
        if (demand == 1) {
            stopWaiting();
        } else if (demand > 1) {
            demand--;
        }
    }

    /** Only the first end counts, since a second reader of the body gets an error that is not the client's. */
    public synchronized void end(End how) {
        stopWaiting();
        end = end == null ? how : end;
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
        private final long waitedBefore = Upload.this.waited();

        long waited() {
            return Upload.this.waited() - waitedBefore;
        }

        /** Whether the call timed out after waiting for its client for most of the time. */
        boolean explainsTimeout(Outcome outcome) {
            return outcome.status() == 504 && 2 * waited() > System.nanoTime() - start;
        }

        /** Whether the call failed on a body that broke off or was too large. A backend's answer can be too large too. */
        boolean explainsFailure(Outcome outcome) {
            if (outcome.status() < 500) {
                return false;
            }
            boolean tooLarge =
                    Outcomes.causes(outcome.exception()).anyMatch(DataBufferLimitException.class::isInstance);
            synchronized (Upload.this) {
                return end == End.FAILED || (end == End.CANCELLED && tooLarge);
            }
        }
    }
}
