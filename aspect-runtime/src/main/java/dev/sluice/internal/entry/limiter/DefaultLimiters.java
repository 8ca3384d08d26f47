package dev.sluice.internal.entry.limiter;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.internal.config.plan.LimiterCall;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.CallAdmitter;
import java.util.function.Function;
import java.util.function.Supplier;

/** Looks up limits by name in the current plan. */
public record DefaultLimiters(
        Function<String, Supplier<Guard<LimiterCall>>> guards, CallAdmitter admitter, Runnable resetBreakers)
        implements Limiters {

    @Override
    public Limiter get(String name) {
        return new DefaultLimiter(guards.apply(name), admitter);
    }

    @Override
    public void resetAll() {
        admitter.pipeline().store().clear();
        resetBreakers.run();
    }
}
