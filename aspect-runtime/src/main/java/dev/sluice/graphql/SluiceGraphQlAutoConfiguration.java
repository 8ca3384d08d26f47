package dev.sluice.graphql;

import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.pipeline.Pipeline;
import graphql.GraphqlErrorBuilder;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.execution.SubscriptionExceptionResolver;
import reactor.core.publisher.Mono;

/** Answers refused queries, mutations and subscriptions, ahead of a resolver that takes every exception. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.graphql.execution.DataFetcherExceptionResolver")
@ConditionalOnBean(Pipeline.class)
public class SluiceGraphQlAutoConfiguration {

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
