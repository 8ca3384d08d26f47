package dev.sluice.internal.entry.http;

import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.path.PathRule;
import dev.sluice.internal.config.settings.HeaderStyle;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.engine.breaker.CircuitProtection;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.engine.pipeline.Refusal;
import java.util.ArrayList;
import java.util.List;

/** Knows which rules one request has met, so that a forward or a retry is not charged again. Thread-safe. */
public final class RequestCharges {

    /** The name of the request attribute that holds this. */
    public static final String ATTRIBUTE = RequestCharges.class.getName();

    public final RateLimitHeaders headers;
    private final List<String> paid = new ArrayList<>(2);
    private final List<String> appliedByPath = new ArrayList<>();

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

    synchronized boolean hasPaidByPath(String limit) {
        return paid.contains(limit) && appliedByPath.contains(limit);
    }

    /**
     * The guards that the request must pass at this stage, outermost first: all limits together, then each breaker. The
     * later stage also takes any earlier rule that matches only now, since a filter may have changed the method or path.
     */
    public synchronized List<Guard<Call>> take(List<PathRule> matching, PathStage stage) {
        List<Limit<Call>> limits = new ArrayList<>(matching.size());
        List<CircuitProtection> breakers = new ArrayList<>();
        Guard.Needs needs = Guard.Needs.NOTHING;
        for (PathRule rule : matching) {
            if (rule.stage().compareTo(stage) <= 0 && !appliedByPath.contains(rule.id())) {
                appliedByPath.add(rule.id());
                limits.addAll(rule.guard().limits());
                needs = needs.and(rule.guard().needs());
                if (rule.guard().protection() != null) {
                    breakers.add(rule.guard().protection());
                }
            }
        }
        List<Guard<Call>> guards = new ArrayList<>(1);
        if (!limits.isEmpty()) {
            guards.add(new Guard<>(limits, breakers.isEmpty() ? null : breakers.remove(0), needs));
        }
        breakers.forEach(breaker -> guards.add(new Guard<>(List.of(), breaker, Guard.Needs.NOTHING)));
        return guards;
    }
}
