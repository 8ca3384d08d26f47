package dev.sluice.graphql;

import dev.sluice.aop.Threads;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.pipeline.Pipeline;
import graphql.GraphqlErrorBuilder;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.execution.SubscriptionExceptionResolver;
import org.springframework.graphql.server.WebGraphQlInterceptor;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Answers refused queries, mutations and subscriptions, ahead of a resolver that takes every exception. */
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
