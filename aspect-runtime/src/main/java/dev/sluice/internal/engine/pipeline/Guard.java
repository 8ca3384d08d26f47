package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.breaker.CircuitProtection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits and the breaker of one entry point.
 *
 * @param <C> the entry point's type of call, which only the functions in {@link Terms} read
 */
public record Guard<C>(List<Limit<C>> limits, @Nullable CircuitProtection protection, Needs needs) {

    /**
     * What the expressions read that an entry point must fetch for them.
     *
     * @param user the signed-in user, whom a reactive request looks up first
     * @param tokenEstimate the request's body
     * @param tokenUsage the response's body
     */
    public record Needs(boolean user, boolean tokenEstimate, boolean tokenUsage) {

        public static final Needs NOTHING = new Needs(false, false, false);

        public Needs and(Needs other) {
            return new Needs(user || other.user, tokenEstimate || other.tokenEstimate, tokenUsage || other.tokenUsage);
        }
    }

    /** Whether a call that the store has charged may still be refused: by the breaker, or for a slot in an outage. */
    boolean mayRefuseAfterCharging() {
        for (int i = 0; i < limits.size(); i++) {
            if (limits.get(i).holdsSlots()) {
                return true;
            }
        }
        return protection != null;
    }

    public static <C> Guard<C> of(List<Limit<C>> limits) {
        return new Guard<>(limits, null, Needs.NOTHING);
    }
}
