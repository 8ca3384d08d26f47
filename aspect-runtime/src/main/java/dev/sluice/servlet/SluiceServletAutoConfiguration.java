package dev.sluice.servlet;

import dev.sluice.aop.Threads;
import dev.sluice.http.Rejections;
import dev.sluice.plan.Planner;
import dev.sluice.web.ExceptionHandlers;
import dev.sluice.web.SluiceWebAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Lets expressions see the servlet request, and its response get the headers. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(Rejections.class)
public class SluiceServletAutoConfiguration {

    @Bean
    Threads.Requests sluiceServletRequests(Planner planner, ApplicationContext context) {
        ExceptionHandlers exceptionHandlers = new ExceptionHandlers(context);
        return () -> ServletCaller.current(planner.settings(), exceptionHandlers);
    }

    @Bean
    FilterRegistrationBean<?> sluiceFirstFilter(Rejections rejections) {
        return new RequestFilter(rejections).outermost();
    }

    @Bean
    FilterRegistrationBean<?> sluiceRejectionFilter(Rejections rejections) {
        return new RequestFilter(rejections).insideObservations();
    }
}
