package dev.sluice.autoconfigure;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.plan.PathSupport;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.SluiceProperties;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.context.WorkerPool;
import dev.sluice.internal.entry.method.AdvisorPostProcessor;
import dev.sluice.internal.entry.method.AnnotationValidator;
import dev.sluice.internal.entry.method.BeanDefinitions;
import dev.sluice.internal.entry.method.BlockingCallRunner;
import dev.sluice.internal.entry.method.CallRunner;
import dev.sluice.internal.entry.method.FutureCallRunner;
import dev.sluice.internal.entry.method.GuardedMethodRegistry;
import dev.sluice.internal.entry.method.MethodRestriction;
import dev.sluice.internal.entry.method.SluiceAdvisor;
import dev.sluice.internal.ops.ListenerDispatcher;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.memory.MemorySharedMap;
import dev.sluice.internal.store.memory.MemoryStore;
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

/** Creates the store, the pipeline and the planner, and enforces the annotations on beans' methods. */
@AutoConfiguration
@Conditional(OnEnabledCondition.class)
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
    static SluiceAdvisor sluiceAdvisor(ObjectProvider<GuardedMethodRegistry> methods) {
        return new SluiceAdvisor(methods::getObject);
    }

    @Bean
    static BeanDefinitions sluiceBeanDefinitions() {
        return new BeanDefinitions();
    }

    @Bean
    static AdvisorPostProcessor sluiceAdvisorPostProcessor(
            SluiceAdvisor advisor, ConfigurableListableBeanFactory beans, ObjectProvider<CallThreads> threads) {
        return new AdvisorPostProcessor(advisor, beans, SingletonSupplier.of(threads::getObject));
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
    SharedMap sluiceSharedMap(Store store) {
        return store instanceof SharedStore shared ? shared.sharedMap() : new MemorySharedMap(clock.get());
    }

    @Bean
    ListenerDispatcher sluiceListeners() {
        return new ListenerDispatcher();
    }

    @Bean
    RateOverrides sluiceOverrides() {
        return new RateOverrides();
    }

    @Bean
    Pipeline sluicePipeline(Store store, ListenerDispatcher listeners, CallThreads threads) {
        return new Pipeline(
                store,
                Scheduler.SYSTEM,
                new WaitingCapacity(properties.waiting().threads()),
                new WaitingCapacity(properties.waiting().calls()),
                listeners,
                threads.workers());
    }

    @Bean
    BreakerRegistry sluiceBreakers(
            ObjectProvider<CircuitBreakerRegistry> registries,
            ListenerDispatcher listeners,
            ConfigurableListableBeanFactory beans) {
        return new BreakerRegistry(
                registries.getIfUnique(CircuitBreakerRegistry::ofDefaults),
                new SpringCloudBreakerConfigs(beans),
                System::nanoTime,
                listeners);
    }

    @Bean
    Planner sluicePlanner(
            BreakerRegistry breakers,
            RateOverrides overrides,
            ObjectProvider<PathSupport> web,
            ConfigurableListableBeanFactory beans) {
        return new Planner(settings, breakers, overrides, web.getIfAvailable(() -> PathSupport.NONE), beans);
    }

    @Bean
    CallThreads sluiceThreads(
            ObjectProvider<CallThreads.Requests> requests, ObjectProvider<CallThreads.EventLoops> eventLoops) {
        return new CallThreads(
                requests.getIfAvailable(() -> () -> RequestView.NONE),
                eventLoops.getIfAvailable(() -> () -> false),
                new WorkerPool());
    }

    @Bean
    CallAdmitter sluiceCallAdmitter(Pipeline pipeline, CallThreads threads, ListenerDispatcher listeners) {
        return new CallAdmitter(pipeline, threads, listeners);
    }

    @Bean
    @Order(0)
    CallRunner sluiceFutureCallRunner(CallAdmitter admitter) {
        return new FutureCallRunner(admitter);
    }

    @Bean
    CallRunner sluiceBlockingCallRunner(CallAdmitter admitter) {
        return new BlockingCallRunner(admitter);
    }

    @Bean
    GuardedMethodRegistry sluiceGuardedMethods(
            SluiceAdvisor advisor,
            Planner planner,
            List<CallRunner> runners,
            ObjectProvider<MethodRestriction> restrictions,
            BeanDefinitions beans) {
        return new GuardedMethodRegistry(
                advisor, planner, runners, restrictions.stream().toList(), beans);
    }

    @Bean
    AnnotationValidator sluiceAnnotationValidator(
            SluiceAdvisor advisor, BeanDefinitions defined, ConfigurableListableBeanFactory beans) {
        return new AnnotationValidator(
                advisor, defined, beans.getBeanNamesForType(GatewayBridgeMarker.class).length > 0);
    }

    @Bean
    @DependsOn("sluiceGuardedMethods")
    StartUpStep sluiceStartUpCheck(Planner planner, AnnotationValidator validator) {
        return new StartUpStep(0, () -> {
            validator.run();
            validator.checked(settings);
            planner.endStartUp();
        });
    }

    /** Registers a proxy creator, since Boot registers none if {@code spring.aop.auto} is off. */
    static class Proxies implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
