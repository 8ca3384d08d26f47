package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.PathSupport;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.servlet.ExposeHeadersInterceptor;
import dev.sluice.internal.entry.http.servlet.MissingFiltersWarning;
import dev.sluice.internal.entry.http.servlet.MvcRouterFilter;
import dev.sluice.internal.entry.http.servlet.ServletCors;
import dev.sluice.internal.entry.http.servlet.ServletFilters;
import dev.sluice.internal.entry.http.servlet.ServletPathFilter;
import dev.sluice.internal.entry.http.servlet.ServletRequestView;
import dev.sluice.internal.entry.http.servlet.SignInListener;
import dev.sluice.internal.entry.http.servlet.WebSocketPostProcessor;
import dev.sluice.internal.entry.method.RouterPostProcessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.handler.MappedInterceptor;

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
    ServletPathFilter sluiceServletPaths(
            Planner planner, CallAdmitter admitter, RejectionResponses rejections, ApplicationContext context) {
        return new ServletPathFilter(
                planner, admitter, rejections, new ExceptionHandlerLookup(context), new ServletCors(context));
    }

    /** Filters are created with the server, before most beans, so the planner is looked up at the first request. */
    @Bean
    FilterRegistrationBean<?> sluiceRejectionFilter(
            RejectionResponses rejections, ObjectProvider<ServletPathFilter> paths) {
        return new ServletFilters(rejections).insideObservations(SingletonSupplier.of(paths::getObject));
    }

    @Bean
    static PathSupport sluicePathSupport(ApplicationContext beans) {
        return beans.containsBean("sluicePathFilter") ? PathSupport.SERVLET : PathSupport.SERVLET_BEFORE_SECURITY;
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(OnPathsCondition.class)
    static class Paths {

        @Bean
        FilterRegistrationBean<?> sluicePathFilter(ObjectProvider<ServletPathFilter> paths, Environment environment) {
            return ServletFilters.afterSecurity(
                    SingletonSupplier.of(paths::getObject),
                    Binder.get(environment)
                            .bind("spring.security.filter.order", Integer.class)
                            .orElse(-100));
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(MappedInterceptor.class)
        static class WithMvc {

            @Bean
            MappedInterceptor sluiceExposeHeadersInterceptor() {
                return new MappedInterceptor(null, new ExposeHeadersInterceptor());
            }

            @Bean
            @ConditionalOnClass(name = "org.springframework.test.web.servlet.MockMvc")
            MappedInterceptor sluiceMissingFiltersWarning() {
                return new MappedInterceptor(null, new MissingFiltersWarning());
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(name = "org.springframework.security.core.Authentication")
        static class WithSecurity {

            @Bean
            SignInListener sluiceSignInListener() {
                return new SignInListener();
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnClass(
                name = {
                    "org.springframework.web.servlet.DispatcherServlet",
                    "org.springframework.web.socket.WebSocketHandler"
                })
        static class WithWebSockets {

            @Bean
            static WebSocketPostProcessor sluiceWebSockets() {
                return new WebSocketPostProcessor();
            }
        }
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
