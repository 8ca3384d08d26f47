package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.plan.Declaration;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;

/**
 * Where a bean of routes is defined, and so where its annotations can be.
 *
 * @param type the bean's class, behind any proxy
 * @param factory the bean's {@code @Bean} method
 * @param factoryBeanName the name of the bean that has that method; null if the method is static
 */
public record RouteBeanOrigin(
        Class<?> type, @Nullable Method factory, @Nullable String factoryBeanName) {

    public static RouteBeanOrigin of(Object bean, String name, ConfigurableListableBeanFactory beans) {
        Class<?> type = ClassUtils.getUserClass(AopUtils.getTargetClass(bean));
        String scoped = ScopedProxyUtils.getTargetBeanName(name);
        String defined = beans.containsBean(scoped) ? scoped : name;
        return beans.containsBeanDefinition(defined)
                        && beans.getMergedBeanDefinition(defined) instanceof RootBeanDefinition root
                ? new RouteBeanOrigin(type, root.getResolvedFactoryMethod(), root.getFactoryBeanName())
                : new RouteBeanOrigin(type, null, null);
    }

    /** The annotations on the {@code @Bean} method, the class and, if {@code covers} accepts it, the configuration. */
    public Declaration declaration(Predicate<Class<?>> covers) {
        Declaration ofClass = Declaration.on(type, type.getName());
        if (factory == null) {
            return ofClass;
        }
        Class<?> configuration = factory.getDeclaringClass();
        return Declaration.on(factory, MethodEntryPoint.describe(configuration, factory))
                .within(ofClass)
                .within(
                        covers.test(configuration)
                                ? Declaration.on(configuration, configuration.getName())
                                : Declaration.NONE);
    }
}
