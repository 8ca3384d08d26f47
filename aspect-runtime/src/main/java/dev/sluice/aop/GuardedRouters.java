package dev.sluice.aop;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.plan.Declaration;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Site;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Replaces each annotated {@code RouterFunction} bean with a guarded one.
 *
 * @param <R> the web stack's {@code RouterFunction}
 */
public final class GuardedRouters<R> implements BeanPostProcessor {

    private final Class<R> type;
    private final Method handler;
    private final BiFunction<R, GuardedRouter, R> filter;
    private final ConfigurableListableBeanFactory beans;

    /** A bean that is made again, as in a refresh, keeps its site and so its name. */
    private final Map<String, Site> sites = new ConcurrentHashMap<>();

    /** @param handler the web stack's {@code HandlerFunction.handle} */
    public GuardedRouters(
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
        Class<?> own = ClassUtils.getUserClass(AopUtils.getTargetClass(bean));
        RootBeanDefinition definition = beans.containsBeanDefinition(name)
                        && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
                ? root
                : new RootBeanDefinition();
        Method factory = definition.getResolvedFactoryMethod();
        Declaration declared = declaration(own, factory);
        if (declared.isEmpty()) {
            return bean;
        }
        String maker = definition.getFactoryBeanName();
        GuardedRouter router = factory == null || Declaration.existsOn(own)
                ? declare(name, declared, own, () -> bean)
                : declare(
                        name,
                        declared,
                        factory.getDeclaringClass(),
                        () -> maker != null ? beans.getBean(maker) : beans.getBean(factory.getDeclaringClass()));
        return filter.apply(type.cast(bean), router);
    }

    private Declaration declaration(Class<?> own, @Nullable Method factory) {
        Declaration ofClass = Declaration.on(own, own.getName());
        if (factory == null) {
            return ofClass;
        }
        Class<?> configuration = factory.getDeclaringClass();
        // Beside gateway routes, a router often serves their fallback, which must not share their open breaker.
        Declaration ofConfiguration = RouteTypes.GATEWAY.isOrMakes(configuration)
                ? Declaration.NONE
                : Declaration.on(configuration, configuration.getName());
        return Declaration.on(factory, MethodPlace.describe(configuration, factory))
                .within(ofClass)
                .within(ofConfiguration);
    }

    /** The planner and the flows are looked up only now, since a post-processor must not drag beans along. */
    private GuardedRouter declare(String name, Declaration declared, Class<?> ownerType, Supplier<Object> owner) {
        Planner planner = beans.getBean(Planner.class);
        Flow flow = Flow.of(
                handler, beans.getBeanProvider(Flow.class).orderedStream().toList());
        RouterPlace place = new RouterPlace(
                ScopedProxyUtils.isScopedTarget(name) ? ScopedProxyUtils.getOriginalBeanName(name) : name,
                ownerType,
                handler,
                flow instanceof BlockingFlow);
        Site site = sites.computeIfAbsent(name, key -> planner.addMethod(place, declared));
        return new GuardedRouter(site, place, flow, SingletonSupplier.of(() -> behindProxy(owner.get())));
    }

    private static Object behindProxy(Object bean) {
        return requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
    }
}
