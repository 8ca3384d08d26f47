package dev.sluice.internal.entry.http;

import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.config.settings.HeaderStyle;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.engine.pipeline.Refusal;
import java.util.ArrayList;
import java.util.List;

/** Knows which limits have charged one request, so that a forward or a retry is not charged again. Thread-safe. */
public final class RequestCharges {

    /** The name of the request attribute that holds this. */
    public static final String ATTRIBUTE = RequestCharges.class.getName();

    public final RateLimitHeaders headers;
    private final List<String> paid = new ArrayList<>(2);

    public RequestCharges(HeaderStyle style) {
        this.headers = new RateLimitHeaders(style);
    }

    /** Records a call's limits. For the result, see {@link RateLimitHeaders#add}. */
    public synchronized Admission add(Admission admission, List<LimitStatus> limits) {
        // The limit that refused a request must not refuse it again on the way to its fallback.
        String refusedBy =
                admission instanceof Refusal refusal && refusal.exception() instanceof RateLimitExceededException over
                        ? over.name()
                        : null;
        for (LimitStatus status : limits) {
            if ((status.counted() || status.limit().name().equals(refusedBy))
                    && !paid.contains(status.limit().id())) {
                paid.add(status.limit().id());
            }
        }
        return headers.add(admission, limits);
    }

    synchronized boolean hasPaid(String limit) {
        return paid.contains(limit);
    }
}
