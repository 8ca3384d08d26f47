package dev.sluice.internal.entry.http.graphql;

import graphql.GraphQLError;
import graphql.schema.DataFetchingEnvironment;
import graphql.schema.GraphQLNamedType;
import graphql.schema.GraphQLObjectType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.graphql.data.method.annotation.SchemaMapping;
import org.springframework.graphql.data.method.annotation.support.HandlerDataFetcherExceptionResolver;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Asks the application's resolvers and {@code @GraphQlExceptionHandler}s how they classify an exception. Spring asks
 * too late: the fallback is chosen before then, and a GraphQL error does not show which exception caused it.
 */
public final class GraphQlErrorClassifier {

    private static final Map<String, Integer> CLIENTS_FAULTS =
            Map.of("BAD_REQUEST", 400, "UNAUTHORIZED", 401, "FORBIDDEN", 403, "NOT_FOUND", 404);

    private static final boolean HAS_HANDLERS = ClassUtils.isPresent(
            "org.springframework.graphql.data.method.annotation.support.HandlerDataFetcherExceptionResolver",
            GraphQlErrorClassifier.class.getClassLoader());

    private final ApplicationContext context;
    private final Supplier<List<DataFetcherExceptionResolver>> resolvers;

    /** Bean names by {@code Type.field}. */
    private final Supplier<Map<String, String>> controllers = SingletonSupplier.of(this::findControllers);

    public GraphQlErrorClassifier(ApplicationContext context) {
        this.context = context;
        this.resolvers = SingletonSupplier.of(() -> context.getBeanProvider(DataFetcherExceptionResolver.class)
                .orderedStream()
                .toList());
    }

    /** Empty unless the exception is the client's fault in one of the fields. */
    public OptionalInt clientStatus(Throwable exception, List<DataFetchingEnvironment> fields) {
        for (DataFetchingEnvironment field : fields) {
            List<Integer> statuses = errors(exception, field).stream()
                    .map(error -> CLIENTS_FAULTS.getOrDefault(String.valueOf(error.getErrorType()), 500))
                    .toList();
            if (!statuses.isEmpty() && !statuses.contains(500)) {
                return OptionalInt.of(statuses.get(0));
            }
        }
        return OptionalInt.empty();
    }

    /** Empty if a resolver throws or does not complete at once. Spring's own call will report any error. */
    private List<GraphQLError> errors(Throwable exception, DataFetchingEnvironment field) {
        CompletableFuture<List<GraphQLError>> errors = Mono.defer(() -> byHandlers(exception, field))
                .switchIfEmpty(Flux.fromIterable(resolvers.get())
                        .filter(resolver -> !callsHandlers(resolver))
                        .concatMap(resolver -> resolver.resolveException(exception, field))
                        .next())
                .onErrorReturn(List.of())
                .defaultIfEmpty(List.of())
                .toFuture();
        return errors.cancel(false) ? List.of() : errors.join();
    }

    /** Spring tries the controller's handlers and the advices' before any other resolver. */
    private Mono<List<GraphQLError>> byHandlers(Throwable exception, DataFetchingEnvironment field) {
        return Flux.fromIterable(resolvers.get())
                .filter(GraphQlErrorClassifier::callsHandlers)
                .concatMap(resolver -> ((HandlerDataFetcherExceptionResolver) resolver)
                        .resolveException(exception, field, controllerOf(field)))
                .next();
    }

    private static boolean callsHandlers(DataFetcherExceptionResolver resolver) {
        return HAS_HANDLERS && resolver instanceof HandlerDataFetcherExceptionResolver;
    }

    private @Nullable Object controllerOf(DataFetchingEnvironment field) {
        GraphQLObjectType type = field.getExecutionStepInfo().getObjectType();
        return Stream.<GraphQLNamedType>concat(Stream.of(type), type.getInterfaces().stream())
                .map(owner -> controllers
                        .get()
                        .get(owner.getName() + "." + field.getFieldDefinition().getName()))
                .filter(Objects::nonNull)
                .findFirst()
                .map(context::getBean)
                .orElse(null);
    }

    private Map<String, String> findControllers() {
        Map<String, String> found = new HashMap<>();
        for (String bean : context.getBeanNamesForAnnotation(Controller.class)) {
            Class<?> type = ClassUtils.getUserClass(Objects.requireNonNull(context.getType(bean)));
            MethodIntrospector.MetadataLookup<SchemaMapping> lookUp =
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, SchemaMapping.class);
            MethodIntrospector.selectMethods(type, lookUp).forEach((method, mapping) -> {
                String field = mapping.field().isEmpty() ? method.getName() : mapping.field();
                typeNames(mapping, method, type).forEach(name -> found.putIfAbsent(name + "." + field, bean));
            });
        }
        return found;
    }

    /** The GraphQL type that the method names, or else its controller, or else the parent object's parameter. */
    private static Stream<String> typeNames(SchemaMapping mapping, Method method, Class<?> controller) {
        SchemaMapping named = mapping.typeName().isEmpty()
                ? AnnotatedElementUtils.findMergedAnnotation(controller, SchemaMapping.class)
                : mapping;
        return named != null && !named.typeName().isEmpty()
                ? Stream.of(named.typeName())
                : Stream.of(method.getParameters())
                        .filter(parameter -> parameter.getAnnotations().length == 0)
                        .map(parameter -> parameter.getType().getSimpleName());
    }
}
