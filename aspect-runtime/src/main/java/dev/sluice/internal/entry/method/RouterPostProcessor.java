package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.config.plan.Planner;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Replaces each annotated {@code RouterFunction} bean with a guarded one. {@code R} is MVC's or WebFlux's type. */
public final class RouterPostProcessor<R> implements BeanPostProcessor {

    private final Class<R> type;
    private final Method handler;
    private final BiFunction<R, GuardedRouter, R> filter;
    private final ConfigurableListableBeanFactory beans;

    /** By bean name, so that a bean that is recreated, as in a refresh, keeps its entry point and its rules' names. */
    private final Map<String, GuardHolder> holders = new ConcurrentHashMap<>();

    /** @param handler the web stack's {@code HandlerFunction.handle} */
    public RouterPostProcessor(
            Class<R> type,
            Method handler,
            BiFunction<R, GuardedRouter, R> filter,
            ConfigurableListableBeanFactory beans) {
        this.type = type;
        this.handler = handler;
        this.filter = filter;
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // A scoped proxy is guarded through its target.
        if (!type.isInstance(bean) || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return bean;
        }
        RouteBeanOrigin origin = RouteBeanOrigin.of(bean, name, beans);
        // If a configuration class also has gateway routes, its annotations are for those alone. Its router often
        // serves their fallback, which must not share their open breaker.
        Declaration declared = origin.declaration(configuration -> !RouteBeanType.GATEWAY.isOrMakes(configuration));
        if (declared.isEmpty()) {
            return bean;
        }
        Method factory = origin.factory();
        String factoryBeanName = origin.factoryBeanName();
        GuardedRouter router = factory == null || Declaration.existsOn(origin.type())
                ? declare(name, declared, origin.type(), name, () -> bean)
                : declare(
                        name,
                        declared,
                        factory.getDeclaringClass(),
                        requireNonNullElse(factoryBeanName, GuardedMethodRegistry.UNNAMED),
                        () -> factoryBeanName != null
                                ? beans.getBean(factoryBeanName)
                                : beans.getBean(factory.getDeclaringClass()));
        return filter.apply(type.cast(bean), router);
    }

    /** Looks up the planner and runners only now, since a post-processor's dependencies would be created too early. */
    private GuardedRouter declare(
            String name, Declaration declared, Class<?> ownerType, String ownerName, Supplier<Object> owner) {
        Planner planner = beans.getBean(Planner.class);
        CallRunner runner = CallRunner.of(
                handler, beans.getBeanProvider(CallRunner.class).orderedStream().toList());
        RouterEntryPoint entryPoint = new RouterEntryPoint(
                ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name,
                ownerType,
                handler,
                runner instanceof BlockingCallRunner);
        GuardHolder holder = holders.computeIfAbsent(name, key -> planner.addEntryPoint(entryPoint, declared));
        GuardInterceptor interceptor = new GuardInterceptor(beans.getBean(SluiceAdvisor.class), ownerName);
        return new GuardedRouter(
                new GuardedMethod(holder, entryPoint, runner, interceptor),
                SingletonSupplier.of(() -> behindProxy(owner.get())));
    }

    private static Object behindProxy(Object bean) {
        return requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
    }
}
