package dev.sluice.autoconfigure;

import dev.sluice.Limiters;
import dev.sluice.SluiceListener;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.aop.GuardedMethods;
import dev.sluice.aop.Threads;
import dev.sluice.breaker.Breakers;
import dev.sluice.code.PlannedLimiters;
import dev.sluice.expression.Caller;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.memory.MemoryStore;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Seats;
import dev.sluice.plan.LimiterCall;
import dev.sluice.plan.Planner;
import dev.sluice.store.Scheduler;
import dev.sluice.store.Store;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.SingletonSupplier;

/** Provides {@link Limiters} even when Sluice is disabled, so that code which uses them still runs, unlimited. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
public class SluiceLimitersAutoConfiguration {

    @Bean
    @ConditionalOnBean(Planner.class)
    @ConditionalOnMissingBean
    Limiters sluiceLimiters(
            Planner planner, CallAdmitter admitter, Breakers breakers, ObjectProvider<GuardedMethods> methods) {

        // A bean that is being made may ask for a limit that only an annotation declares.
        Supplier<GuardedMethods> declared = SingletonSupplier.of(methods::getObject);
        return new PlannedLimiters(
                name -> {
                    var unused = declared.get();
                    return planner.forCode(name);
                },
                admitter,
                breakers::reset);
    }

    @Bean
    @ConditionalOnMissingBean({Planner.class, Limiters.class})
    Limiters sluiceDisabledLimiters() {
        Store none = new MemoryStore(Clock.systemUTC(), MemoryBudget.ofKeys(0));
        Pipeline pipeline = new Pipeline(none, Scheduler.SYSTEM, new Seats(0), new Seats(0));
        Threads threads = new Threads(() -> Caller.NOBODY, () -> false, Runnable::run);
        Guard<LimiterCall> open = Guard.of(List.of());
        return new PlannedLimiters(
                name -> () -> open, new CallAdmitter(pipeline, threads, new SluiceListener() {}), () -> {});
    }
}
