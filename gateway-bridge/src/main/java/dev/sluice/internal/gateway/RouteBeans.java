package dev.sluice.internal.gateway;

import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.entry.method.RouteBeanOrigin;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Reads the annotations of the beans that make routes. */
public record RouteBeans(ConfigurableListableBeanFactory beans) {

    public <T> Map<String, T> annotated(Class<T> type) {
        Map<String, T> found = beans.getBeansOfType(type);
        found.keySet().removeIf(name -> declaredOn(name).isEmpty());
        return found;
    }

    Declaration declaredOn(String name) {
        return RouteBeanOrigin.of(beans.getBean(name), name, beans).declaration(configuration -> true);
    }
}
