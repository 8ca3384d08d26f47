package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.servlet.MvcRouterFilter;
import dev.sluice.internal.entry.http.servlet.ServletFilters;
import dev.sluice.internal.entry.http.servlet.ServletRequestView;
import dev.sluice.internal.entry.method.RouterPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;

/** Makes the servlet request available to expressions, and adds Sluice's headers to the response. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(RejectionResponses.class)
public class SluiceServletAutoConfiguration {

    @Bean
    CallThreads.Requests sluiceServletRequests(Planner planner, ApplicationContext context) {
        ExceptionHandlerLookup exceptionHandlers = new ExceptionHandlerLookup(context);
        return () -> ServletRequestView.current(planner.settings(), exceptionHandlers);
    }

    @Bean
    FilterRegistrationBean<?> sluiceFirstFilter(RejectionResponses rejections) {
        return new ServletFilters(rejections).outermost();
    }

    @Bean
    FilterRegistrationBean<?> sluiceRejectionFilter(RejectionResponses rejections) {
        return new ServletFilters(rejections).insideObservations();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RouterFunction.class)
    static class Routers {

        @Bean
        static RouterPostProcessor<?> sluiceMvcRouters(ConfigurableListableBeanFactory beans) {
            return new RouterPostProcessor<>(
                    RouterFunction.class,
                    ClassUtils.getMethod(HandlerFunction.class, "handle", ServerRequest.class),
                    (routes, router) ->
                            new MvcRouterFilter(router, beans.getBean(RejectionResponses.class)).around(routes),
                    beans);
        }
    }
}
