package dev.sluice.internal.entry.http.graphql;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.entry.http.RejectionResponses;
import graphql.ErrorClassification;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a rejection into a GraphQL error that says what happened and how long to wait. */
public final class RejectionErrors {

    private enum Classification implements ErrorClassification {
        BAD_REQUEST(400),
        FORBIDDEN(403),
        TOO_MANY_REQUESTS(429),
        SERVICE_UNAVAILABLE(503),
        GATEWAY_TIMEOUT(504);

        private final int status;

        Classification(int status) {
            this.status = status;
        }
    }

    private RejectionErrors() {}

    public static @Nullable GraphQLError of(Throwable exception, GraphqlErrorBuilder<?> error) {
        CallRejectedException rejection = RejectionResponses.in(exception);
        if (rejection == null) {
            return null;
        }
        Map<String, Object> extensions = new LinkedHashMap<>();
        extensions.put("status", rejection.status());
        RejectionResponses.retryAfter(rejection).ifPresent(seconds -> extensions.put("retryAfter", seconds));
        error.message("%s", rejection.reason());
        error.extensions(extensions);
        error.errorType(Stream.of(Classification.values())
                .filter(known -> known.status == rejection.status())
                .findFirst()
                .orElseThrow());
        return error.build();
    }
}
