package dev.sluice.internal.config.expression;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.expression.spel.SpelEvaluationException;

/** Distinguishes SpEL errors caused by a missing value from errors caused by an invalid expression. */
final class SpelNullErrors {

    /** How null appears in a SpEL error: as an operand's type, or as an argument, as in {@code repeat(null)}. */
    private static final Pattern NULL = Pattern.compile("null|.*[(,]null[,)].*");

    private SpelNullErrors() {}

    /** Whether the failure was caused by a null or by an index out of bounds. */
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
