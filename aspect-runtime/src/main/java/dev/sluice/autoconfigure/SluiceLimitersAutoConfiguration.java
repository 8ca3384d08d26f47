package dev.sluice.autoconfigure;

import dev.sluice.Limiters;
import dev.sluice.SluiceListener;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.plan.LimiterCall;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.limiter.DefaultLimiters;
import dev.sluice.internal.entry.method.GuardedMethodRegistry;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;

/** Provides {@link Limiters}. When Sluice is disabled, the bean still exists and allows every call. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
public class SluiceLimitersAutoConfiguration {

    @Bean
    @ConditionalOnBean(Planner.class)
    @ConditionalOnMissingBean
    Limiters sluiceLimiters(
            Planner planner,
            CallAdmitter admitter,
            BreakerRegistry breakers,
            ObjectProvider<GuardedMethodRegistry> methods) {

        // Register the annotations first: a bean under construction may ask for a limit that only they declare.
        Supplier<GuardedMethodRegistry> declared = SingletonSupplier.of(methods::getObject);
        return new DefaultLimiters(
                name -> {
                    var unused = declared.get();
                    return planner.forLimiter(name);
                },
                admitter,
                breakers::reset);
    }

    @Bean
    @ConditionalOnMissingBean({Planner.class, Limiters.class})
    Limiters sluiceDisabledLimiters() {
        Store none = new MemoryStore(Clock.systemUTC(), MemoryBudget.ofKeys(0));
        SluiceListener deaf = new SluiceListener() {};
        Pipeline pipeline = new Pipeline(
                none, Scheduler.SYSTEM, new WaitingCapacity(0), new WaitingCapacity(0), deaf, Runnable::run);
        CallThreads threads = new CallThreads(() -> RequestView.NONE, () -> false, Runnable::run);
        Guard<LimiterCall> open = Guard.of(List.of());
        return new DefaultLimiters(name -> () -> open, new CallAdmitter(pipeline, threads, deaf), () -> {});
    }
}
