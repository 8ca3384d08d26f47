package dev.sluice;

import java.time.Duration;
import java.util.List;

/** The call is over a limit (status 429) and was not charged. {@link #name} is the limit with the longest wait. */
public final class RateLimitExceededException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    private final List<String> violatedPolicies;

    public RateLimitExceededException(String name, Duration retryAfter, List<String> violatedPolicies) {
        super(name, retryAfter);
        this.violatedPolicies = List.copyOf(violatedPolicies);
    }

    /** Every limit that the call is over, named as clients see it in the {@code RateLimit} header. */
    public List<String> violatedPolicies() {
        return violatedPolicies;
    }

    @Override
    public int status() {
        return 429;
    }

    @Override
    public String reason() {
        return "The rate limit is exceeded.";
    }
}
