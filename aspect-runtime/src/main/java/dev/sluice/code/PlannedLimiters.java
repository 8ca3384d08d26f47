package dev.sluice.code;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.pipeline.Guard;
import dev.sluice.plan.LimiterCall;
import java.util.function.Function;
import java.util.function.Supplier;

/** The limits of the plan in force. */
public record PlannedLimiters(
        Function<String, Supplier<Guard<LimiterCall>>> guards, CallAdmitter admitter, Runnable resetBreakers)
        implements Limiters {

    @Override
    public Limiter get(String name) {
        return new PlannedLimiter(guards.apply(name), admitter, null);
    }

    @Override
    public void resetAll() {
        admitter.pipeline().store().clear();
        resetBreakers.run();
    }
}
