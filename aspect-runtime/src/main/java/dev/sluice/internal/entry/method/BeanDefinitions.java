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

/** What is known of the application's beans without making them. It is a post-processor to see the very first made. */
public final class BeanDefinitions implements BeanDefinitionRegistryPostProcessor {

    private final Set<String> made = ConcurrentHashMap.newKeySet();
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
                    made.add(name);
                }
                return bean;
            }
        });
    }

    ConfigurableListableBeanFactory factory() {
        return requireNonNull(factory);
    }

    /** Each bean's own class, behind any proxy, as far as it is known. */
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

    /** Whether the bean was put in ready-made, in place of what its definition says, as {@code @MockitoBean} does. */
    boolean isReplaced(String name) {
        return factory().containsSingleton(name) && !made.contains(name);
    }

    /** Whether the bean has yet to be made, and will be only when it is asked for. */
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
