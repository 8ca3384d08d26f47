package dev.sluice.mvcfn;

import dev.sluice.aop.GuardedRouters;
import dev.sluice.http.Rejections;
import dev.sluice.web.SluiceWebAutoConfiguration;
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
@ConditionalOnBean(Rejections.class)
public class SluiceMvcRoutersAutoConfiguration {

    @Bean
    static GuardedRouters<?> sluiceMvcRouters(ConfigurableListableBeanFactory beans) {
        return new GuardedRouters<>(
                RouterFunction.class,
                ClassUtils.getMethod(HandlerFunction.class, "handle", ServerRequest.class),
                (routes, router) -> new MvcRouterFilter(router, beans.getBean(Rejections.class)).around(routes),
                beans);
    }
}
