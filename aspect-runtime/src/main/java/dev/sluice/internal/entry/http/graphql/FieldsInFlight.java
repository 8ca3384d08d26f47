package dev.sluice.internal.entry.http.graphql;

import graphql.execution.instrumentation.InstrumentationState;
import graphql.execution.instrumentation.SimpleInstrumentation;
import graphql.execution.instrumentation.parameters.InstrumentationFieldFetchParameters;
import graphql.schema.DataFetcher;
import graphql.schema.DataFetchingEnvironment;
import graphql.schema.GraphQLFieldDefinition;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.graphql.server.WebGraphQlRequest;

/**
 * The GraphQL fields that one request is fetching, among which is the field that a guarded call serves. A field is in
 * the concurrent set from the start of its fetch, on any thread, until its value is complete.
 */
public final class FieldsInFlight {

    private final Set<DataFetchingEnvironment> fields = ConcurrentHashMap.newKeySet();

    private static final ThreadLocal<@Nullable DataFetchingEnvironment> CURRENT = new ThreadLocal<>();

    private FieldsInFlight() {}

    public static FieldsInFlight of(WebGraphQlRequest request) {
        FieldsInFlight fields = new FieldsInFlight();
        request.configureExecutionInput((input, builder) -> {
            input.getGraphQLContext().put(FieldsInFlight.class, fields);
            return input;
        });
        return fields;
    }

    /** The field that this thread is fetching, if known. Otherwise every field in flight, once for each definition. */
    public List<DataFetchingEnvironment> candidates() {
        DataFetchingEnvironment current = CURRENT.get();
        if (current != null && fields.contains(current)) {
            return List.of(current);
        }
        Set<GraphQLFieldDefinition> seen = new HashSet<>();
        return fields.stream()
                .filter(field -> seen.add(field.getFieldDefinition()))
                .toList();
    }

    private @Nullable Object fetch(DataFetcher<?> fetcher, DataFetchingEnvironment field) throws Exception {
        DataFetchingEnvironment outer = CURRENT.get();
        CURRENT.set(field);
        fields.add(field);
        Object value = null;
        try {
            value = fetcher.get(field);
            return value;
        } finally {
            CURRENT.set(outer);
            if (value instanceof CompletionStage<?> later) {
                var unused = later.whenComplete((result, failure) -> fields.remove(field));
            } else {
                fields.remove(field);
            }
        }
    }

    @SuppressWarnings("deprecation") // Its successor is missing on Boot 2.7.
    public static final class Tracker extends SimpleInstrumentation {

        @Override
        public DataFetcher<?> instrumentDataFetcher(
                DataFetcher<?> fetcher,
                InstrumentationFieldFetchParameters parameters,
                @Nullable InstrumentationState state) {
            return instrumentDataFetcher(fetcher, parameters);
        }

        /** The overload that Boot 2.7 calls. */
        public DataFetcher<?> instrumentDataFetcher(
                DataFetcher<?> fetcher, InstrumentationFieldFetchParameters parameters) {
            FieldsInFlight request = parameters.isTrivialDataFetcher()
                    ? null
                    : parameters.getExecutionContext().getGraphQLContext().get(FieldsInFlight.class);
            return request == null ? fetcher : field -> request.fetch(fetcher, field);
        }
    }
}
