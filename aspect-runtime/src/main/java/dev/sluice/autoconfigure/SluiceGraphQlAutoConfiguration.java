package dev.sluice.autoconfigure;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.context.RequestViewHolder;
import dev.sluice.internal.entry.http.HttpRequestView;
import dev.sluice.internal.entry.http.graphql.FieldsInFlight;
import dev.sluice.internal.entry.http.graphql.GraphQlErrorClassifier;
import dev.sluice.internal.entry.http.graphql.LegacyRequestAccessor;
import dev.sluice.internal.entry.http.graphql.RejectionErrors;
import dev.sluice.internal.entry.reactor.ReactiveRequestLookup;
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
 * Turns rejections into GraphQL errors, ahead of any catch-all resolver, and tells breakers which exceptions are the
 * client's fault.
 */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.graphql.execution.DataFetcherExceptionResolver")
@ConditionalOnBean(Pipeline.class)
public class SluiceGraphQlAutoConfiguration {

    /** Propagates the request, since a field nested in an asynchronous one is fetched on another thread. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    WebGraphQlInterceptor sluiceGraphQlInterceptor(CallThreads threads) {
        return (request, chain) -> chain.next(request).contextWrite(Context.of(threads.requestToPropagate()));
    }

    /** Finds the request for a guarded method that a field's {@code Mono} calls later, on one of Reactor's threads. */
    @Bean
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    ReactiveRequestLookup sluiceGraphQlRequestLookup() {
        return (context, guard) ->
                Mono.just(context.<RequestView>getOrEmpty(RequestViewHolder.KEY).orElse(RequestView.NONE));
    }

    /** Spring for GraphQL 1.0 has its own interface in place of Micrometer's context propagation. */
    @Bean
    @ConditionalOnClass(name = LegacyRequestAccessor.INTERFACE)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    LegacyRequestAccessor sluiceGraphQlRequestAccessor(CallThreads threads) {
        return new LegacyRequestAccessor(threads);
    }

    /** Ordered after {@link #sluiceGraphQlInterceptor}, which puts the servlet request in the context. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE + 1)
    @ConditionalOnWebApplication
    WebGraphQlInterceptor sluiceGraphQlClassification(
            ObjectProvider<ReactiveRequestLookup> requestLookup, ApplicationContext context) {
        GraphQlErrorClassifier resolvers = new GraphQlErrorClassifier(context);
        ReactiveRequestLookup lookup = requestLookup.getIfAvailable(() -> ReactiveRequestLookup.NONE);
        Guard<Call> none = Guard.of(List.of());
        return (request, chain) -> Mono.deferContextual(view -> lookup.in(view, none))
                .flatMap(current -> {
                    if (current instanceof HttpRequestView web) {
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
