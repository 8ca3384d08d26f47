package dev.sluice.autoconfigure;

import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.servlet.MvcRouterFilter;
import dev.sluice.internal.entry.method.RouterPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;

/** Enforces the annotations on the {@code RouterFunction} beans of Spring MVC. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnClass(RouterFunction.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(RejectionResponses.class)
public class SluiceMvcRoutersAutoConfiguration {

    @Bean
    static RouterPostProcessor<?> sluiceMvcRouters(ConfigurableListableBeanFactory beans) {
        return new RouterPostProcessor<>(
                RouterFunction.class,
                ClassUtils.getMethod(HandlerFunction.class, "handle", ServerRequest.class),
                (routes, router) -> new MvcRouterFilter(router, beans.getBean(RejectionResponses.class)).around(routes),
                beans);
    }
}
