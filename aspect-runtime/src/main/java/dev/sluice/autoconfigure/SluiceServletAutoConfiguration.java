package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.servlet.ServletFilters;
import dev.sluice.internal.entry.http.servlet.ServletRequestView;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

/** Lets expressions see the servlet request, and its response get the headers. */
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
}
