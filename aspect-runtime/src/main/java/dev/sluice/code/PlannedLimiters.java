package dev.sluice.code;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.pipeline.Guard;
import java.util.function.Function;
import java.util.function.Supplier;

/** The limits of the plan in force. */
public record PlannedLimiters(
        Function<String, Supplier<Guard>> guards, PlannedLimiter.Parts parts, Runnable resetBreakers)
        implements Limiters {

    @Override
    public Limiter get(String name) {
        return new PlannedLimiter(guards.apply(name), parts, null);
    }

    @Override
    public void resetAll() {
        parts.pipeline().store().clear();
        resetBreakers.run();
    }
}
