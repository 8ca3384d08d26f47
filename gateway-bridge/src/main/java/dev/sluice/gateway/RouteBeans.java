package dev.sluice.gateway;

import dev.sluice.plan.Declaration;
import java.lang.reflect.Method;
import java.util.Map;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;

/** Reads the annotations of the beans that make routes. */
final class RouteBeans {

    private final ConfigurableListableBeanFactory beans;

    RouteBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** The beans of a type for which anything is declared. */
    <T> Map<String, T> annotated(Class<T> type) {
        Map<String, T> found = beans.getBeansOfType(type);
        found.keySet().removeIf(name -> declaredOn(name).isEmpty());
        return found;
    }

    /** What is on the bean's {@code @Bean} method, its class and its configuration class, in that order. */
    Declaration declaredOn(String name) {
        Class<?> type = ClassUtils.getUserClass(AopUtils.getTargetClass(beans.getBean(name)));
        Declaration declared = Declaration.on(type, type.getName());
        String definition = beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))
                ? ScopedProxyUtils.getTargetBeanName(name)
                : name;
        Method factory = beans.containsBeanDefinition(definition)
                        && beans.getMergedBeanDefinition(definition) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
        if (factory == null) {
            return declared;
        }
        Class<?> configuration = factory.getDeclaringClass();
        return Declaration.on(factory, configuration.getName() + "." + factory.getName() + "()")
                .within(declared)
                .within(Declaration.on(configuration, configuration.getName()));
    }
}
