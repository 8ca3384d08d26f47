package dev.sluice.graphql;

import dev.sluice.aop.CallerHolder;
import dev.sluice.aop.Threads;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.WebCaller;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.reactor.ContextCaller;
import graphql.GraphqlErrorBuilder;
import graphql.execution.instrumentation.Instrumentation;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.execution.SubscriptionExceptionResolver;
import org.springframework.graphql.server.WebGraphQlInterceptor;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Answers refused queries, mutations and subscriptions, ahead of a resolver that takes every exception. Tells breakers
 * which exceptions are the client's fault.
 */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.graphql.execution.DataFetcherExceptionResolver")
@ConditionalOnBean(Pipeline.class)
public class SluiceGraphQlAutoConfiguration {

    /** A field below an asynchronous one is fetched on another thread than the request's. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    WebGraphQlInterceptor sluiceGraphQlInterceptor(Threads threads) {
        return (request, chain) -> chain.next(request).contextWrite(Context.of(threads.callerToPropagate()));
    }

    /** For a guarded method that a field's {@code Mono} calls later, on one of Reactor's threads. */
    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    ContextCaller sluiceGraphQlContextCaller() {
        return (context, guard) ->
                Mono.just(context.<Caller>getOrEmpty(CallerHolder.KEY).orElse(Caller.NOBODY));
    }

    /** Spring for GraphQL 1.0 has its own interface in place of Micrometer's context propagation. */
    @Bean
    @ConditionalOnClass(name = CallerAccessor.INTERFACE)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    CallerAccessor sluiceGraphQlCallerAccessor(Threads threads) {
        return new CallerAccessor(threads);
    }

    /** It runs after the interceptor that puts a servlet request in the context. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE + 1)
    @ConditionalOnWebApplication
    WebGraphQlInterceptor sluiceGraphQlClassification(
            ObjectProvider<ContextCaller> contextCaller, ApplicationContext context) {
        ExceptionResolvers resolvers = new ExceptionResolvers(context);
        ContextCaller callers = contextCaller.getIfAvailable(() -> ContextCaller.NONE);
        Guard<Call> none = Guard.of(List.of());
        return (request, chain) -> Mono.deferContextual(view -> callers.in(view, none))
                .flatMap(caller -> {
                    if (caller instanceof WebCaller web) {
                        FieldsInFlight fields = FieldsInFlight.of(request);
                        web.classifyExceptionsBy(exception -> resolvers.clientStatus(exception, fields.candidates()));
                    }
                    return chain.next(request);
                });
    }

    @Bean
    @ConditionalOnWebApplication
    Instrumentation sluiceGraphQlInstrumentation() {
        return new FieldsInFlight.Tracker();
    }

    @Bean
    @Order(0)
    DataFetcherExceptionResolver sluiceDataFetcherExceptionResolver() {
        return (exception, field) -> Mono.justOrEmpty(
                        RejectionErrors.of(exception, GraphqlErrorBuilder.newError(field)))
                .map(List::of);
    }

    @Bean
    @Order(0)
    SubscriptionExceptionResolver sluiceSubscriptionExceptionResolver() {
        return exception -> Mono.justOrEmpty(RejectionErrors.of(exception, GraphqlErrorBuilder.newError()))
                .map(List::of);
    }
}
