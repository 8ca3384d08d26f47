package dev.sluice.internal.config.expression;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.expression.spel.SpelEvaluationException;

/** Tells SpEL's complaints about a value that is not there from those about a faulty expression. */
final class SpelNullErrors {

    /** SpEL's name for an operand's type, or for a call that no method takes, such as {@code repeat(null)}. */
    private static final Pattern NULL = Pattern.compile("null|.*[(,]null[,)].*");

    private SpelNullErrors() {}

    /** Whether the evaluation met a null, or an index that a list does not reach. */
    static boolean caused(SpelEvaluationException failure) {
        return switch (failure.getMessageCode()) {
            case PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
                    METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
                    CANNOT_INDEX_INTO_NULL_VALUE,
                    ARRAY_INDEX_OUT_OF_BOUNDS,
                    COLLECTION_INDEX_OUT_OF_BOUNDS,
                    STRING_INDEX_OUT_OF_BOUNDS -> true;
            case OPERATOR_NOT_SUPPORTED_BETWEEN_TYPES,
                    INVALID_FIRST_OPERAND_FOR_MATCHES_OPERATOR,
                    PROJECTION_NOT_SUPPORTED_ON_TYPE,
                    INVALID_TYPE_FOR_SELECTION,
                    METHOD_NOT_FOUND,
                    TYPE_CONVERSION_ERROR -> namesNull(failure);
            default -> false;
        };
    }

    private static boolean namesNull(SpelEvaluationException failure) {
        Object[] inserts = failure.getInserts();
        return inserts != null && Stream.of(inserts).map(String::valueOf).anyMatch(NULL.asMatchPredicate());
    }
}
