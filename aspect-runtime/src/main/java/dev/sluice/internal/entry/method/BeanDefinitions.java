package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;

/**
 * Describes the application's beans without creating them. It is a registry post-processor so that it sees even the
 * first bean being created. Any thread that creates a bean adds its name to a concurrent set.
 */
public final class BeanDefinitions implements BeanDefinitionRegistryPostProcessor {

    private final Set<String> created = ConcurrentHashMap.newKeySet();
    private @Nullable ConfigurableListableBeanFactory factory;

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {}

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        factory = beans;
        beans.addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (beans.containsBeanDefinition(name)) {
                    created.add(name);
                }
                return bean;
            }
        });
    }

    ConfigurableListableBeanFactory factory() {
        return requireNonNull(factory);
    }

    /** The class of each bean, behind any proxy, by bean name. Beans whose class is not yet known are left out. */
    Map<String, Class<?>> types() {
        Map<String, Class<?>> types = new LinkedHashMap<>();
        for (String name : factory().getBeanDefinitionNames()) {
            Class<?> type = typeOf(name);
            if (type != null) {
                types.put(name, type);
            }
        }
        return types;
    }

    /** Whether a ready-made object was registered in place of the defined bean, as {@code @MockitoBean} does. */
    boolean isReplaced(String name) {
        return factory().containsSingleton(name) && !created.contains(name);
    }

    /** Whether the bean is lazy or scoped, and has no singleton instance yet. */
    boolean isDeferred(String name) {
        BeanDefinition definition = factory().getMergedBeanDefinition(name);
        return (definition.isLazyInit() || !definition.isSingleton())
                && !factory().containsSingleton(name);
    }

    private @Nullable Class<?> typeOf(String name) {
        BeanDefinition definition = factory().getMergedBeanDefinition(name);
        if (definition.isAbstract() || factory().containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return null;
        }
        return definition.getAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE) instanceof Class<?> original
                ? original
                : factory().getType(name, false);
    }
}
