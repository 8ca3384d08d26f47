package dev.sluice.autoconfigure;

import dev.sluice.aop.AdvisorChains;
import dev.sluice.aop.AnnotationAudit;
import dev.sluice.aop.BlockingFlow;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.aop.DefinedBeans;
import dev.sluice.aop.Flow;
import dev.sluice.aop.GuardedMethods;
import dev.sluice.aop.MethodRule;
import dev.sluice.aop.SluiceAdvisor;
import dev.sluice.aop.StageFlow;
import dev.sluice.aop.Threads;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.Listeners;
import dev.sluice.expression.Caller;
import dev.sluice.memory.MemoryBoard;
import dev.sluice.memory.MemoryStore;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Seats;
import dev.sluice.plan.Overrides;
import dev.sluice.plan.Planner;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Settings;
import dev.sluice.settings.SluiceProperties;
import dev.sluice.store.Board;
import dev.sluice.store.Scheduler;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Store;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** Enforces the annotations on beans' methods. Needs nothing but this module. */
@AutoConfiguration
@Conditional(OnEnabled.class)
@Import(SluiceAutoConfiguration.Proxies.class)
public class SluiceAutoConfiguration {

    private final SluiceProperties properties;
    private final Settings settings;
    private final Supplier<Clock> clock;

    SluiceAutoConfiguration(
            Environment environment,
            ObjectProvider<Clock> clocks,
            @Qualifier("sluiceClock") ObjectProvider<Clock> ownClock) {
        this.settings = Settings.from(environment);
        this.properties = settings.properties();
        this.clock = () -> ownClock.getIfAvailable(() -> clocks.getIfUnique(Clock::systemUTC));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SluiceAdvisor sluiceAdvisor(ObjectProvider<GuardedMethods> methods) {
        return new SluiceAdvisor(methods::getObject);
    }

    @Bean
    static DefinedBeans sluiceDefinedBeans() {
        return new DefinedBeans();
    }

    @Bean
    static AdvisorChains sluiceAdvisorChains(
            SluiceAdvisor advisor, ConfigurableListableBeanFactory beans, ObjectProvider<Threads> threads) {
        return new AdvisorChains(advisor, beans, SingletonSupplier.of(threads::getObject));
    }

    @Bean
    Store sluiceStore(ObjectProvider<SharedStoreFactory> sharedStores) {
        Clock clock = this.clock.get();
        if (clock.getClass() != Clock.systemUTC().getClass()) {
            LogFactory.getLog(getClass()).info("Limits in memory go by the application's clock, " + clock);
        }

        SharedStoreFactory shared = sharedStores.getIfAvailable();
        if (shared == null && properties.store() == SluiceProperties.StoreType.REDIS) {
            throw new MisconfigurationException(
                    "sluice.store is \"redis\"",
                    "add the dependency dev.sluice:sluice-redisson-store, or write memory");
        }
        return shared == null || properties.store() == SluiceProperties.StoreType.MEMORY
                ? new MemoryStore(clock, properties.memory().budget())
                : shared.create(properties, clock);
    }

    @Bean
    Board sluiceBoard(Store store) {
        return store instanceof SharedStore shared ? shared.board() : new MemoryBoard(clock.get());
    }

    @Bean
    Listeners sluiceListeners() {
        return new Listeners();
    }

    @Bean
    Overrides sluiceOverrides() {
        return new Overrides();
    }

    @Bean
    Pipeline sluicePipeline(Store store) {
        return new Pipeline(
                store,
                Scheduler.SYSTEM,
                new Seats(properties.waiting().threads()),
                new Seats(properties.waiting().calls()));
    }

    @Bean
    Breakers sluiceBreakers(
            ObjectProvider<CircuitBreakerRegistry> registries,
            Listeners listeners,
            ConfigurableListableBeanFactory beans) {
        return new Breakers(
                registries.getIfUnique(CircuitBreakerRegistry::ofDefaults),
                new SpringCloudConfigs(beans),
                System::nanoTime,
                listeners);
    }

    @Bean
    Planner sluicePlanner(Breakers breakers, Overrides overrides, ConfigurableListableBeanFactory beans) {
        return new Planner(settings, breakers, overrides, beans);
    }

    @Bean
    Threads sluiceThreads(ObjectProvider<Threads.Requests> requests, ObjectProvider<Threads.EventLoops> eventLoops) {
        return new Threads(
                requests.getIfAvailable(() -> () -> Caller.NOBODY),
                eventLoops.getIfAvailable(() -> () -> false),
                Workers.create());
    }

    @Bean
    CallAdmitter sluiceCallAdmitter(Pipeline pipeline, Threads threads, Listeners listeners) {
        return new CallAdmitter(pipeline, threads, listeners);
    }

    @Bean
    @Order(0)
    Flow sluiceStageFlow(CallAdmitter admitter) {
        return new StageFlow(admitter);
    }

    @Bean
    Flow sluiceBlockingFlow(CallAdmitter admitter) {
        return new BlockingFlow(admitter);
    }

    @Bean
    GuardedMethods sluiceGuardedMethods(
            SluiceAdvisor advisor,
            Planner planner,
            List<Flow> flows,
            ObjectProvider<MethodRule> rules,
            DefinedBeans beans) {
        return new GuardedMethods(advisor, planner, flows, rules.stream().toList(), beans);
    }

    @Bean
    AnnotationAudit sluiceAnnotationAudit(
            SluiceAdvisor advisor, DefinedBeans defined, ConfigurableListableBeanFactory beans) {
        return new AnnotationAudit(advisor, defined, beans.getBeanNamesForType(RouteBridge.class).length > 0);
    }

    @Bean
    @DependsOn("sluiceGuardedMethods")
    StartUpStep sluiceStartUpCheck(Planner planner, AnnotationAudit audit) {
        return new StartUpStep(0, () -> {
            audit.run();
            audit.checked(settings);
            planner.endStartUp();
        });
    }

    /** Boot registers a proxy creator too, unless {@code spring.aop.auto} is off. */
    static class Proxies implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
