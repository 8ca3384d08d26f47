package dev.sluice.gateway;

import dev.sluice.aop.BeanOrigin;
import dev.sluice.plan.Declaration;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Reads the annotations of the beans that make routes. */
record RouteBeans(ConfigurableListableBeanFactory beans) {

    /** The beans of a type for which anything is declared. */
    <T> Map<String, T> annotated(Class<T> type) {
        Map<String, T> found = beans.getBeansOfType(type);
        found.keySet().removeIf(name -> declaredOn(name).isEmpty());
        return found;
    }

    Declaration declaredOn(String name) {
        return BeanOrigin.of(beans.getBean(name), name, beans).declaration(configuration -> true);
    }
}
