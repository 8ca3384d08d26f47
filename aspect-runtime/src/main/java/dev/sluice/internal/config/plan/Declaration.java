package dev.sluice.internal.config.plan;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.settings.Source;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;

/** The limits and the breaker declared on a method, class or route. A method's limits precede its class's. */
public record Declaration(List<Source> limits, @Nullable Source breaker) {

    public static final Declaration NONE = new Declaration(List.of(), null);

    /** Reads a method's or class's annotations. The nearest in the type hierarchy hide those of the same type above. */
    public static Declaration on(AnnotatedElement element, String elementName) {
        return new Declaration(
                nearest(element, RateLimited.class)
                        .map(found -> Source.of(found, elementName))
                        .toList(),
                nearest(element, CircuitProtected.class)
                        .map(found -> Source.of(found, elementName))
                        .findFirst()
                        .orElse(null));
    }

    public static boolean existsOn(AnnotatedElement element) {
        MergedAnnotations annotations = annotations(element);
        return annotations.isPresent(RateLimited.class) || annotations.isPresent(CircuitProtected.class);
    }

    private static Stream<? extends MergedAnnotation<?>> nearest(
            AnnotatedElement element, Class<? extends Annotation> type) {
        return annotations(element).stream(type)
                .filter(MergedAnnotationPredicates.firstRunOf(MergedAnnotation::getAggregateIndex));
    }

    private static MergedAnnotations annotations(AnnotatedElement element) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
    }

    /** Merges with an enclosing declaration, such as the class's: all limits apply, but the inner breaker wins. */
    public Declaration within(Declaration outer) {
        return new Declaration(
                Stream.concat(limits.stream(), outer.limits.stream()).toList(),
                breaker != null ? breaker : outer.breaker);
    }

    Declaration resolved(UnaryOperator<String> placeholders) {
        return new Declaration(
                limits.stream().map(limit -> limit.resolved(placeholders)).toList(),
                breaker == null ? null : breaker.resolved(placeholders));
    }

    public boolean isEmpty() {
        return limits.isEmpty() && breaker == null;
    }
}
