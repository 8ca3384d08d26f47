package dev.sluice.internal.entry.method;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotationPredicates;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * Applies Spring's method security to fallbacks, which would otherwise bypass it as they are called without a proxy.
 * Threads that create proxies add the advisors to a copy-on-write set, which calls read without a lock.
 */
final class MethodSecurity {

    private static final String PACKAGE = "org.springframework.security.";

    /** Matches security annotations, except those that only configure, such as {@code @EnableMethodSecurity}. */
    private static final Pattern CHECKS =
            Pattern.compile("org\\.springframework\\.security\\.(?!config\\.).*|.*\\.annotation\\.security\\..*");

    private final Set<Advisor> advisors = new CopyOnWriteArraySet<>();

    static boolean isAdvisor(Advisor advisor) {
        return advisor.getClass().getName().startsWith(PACKAGE)
                || advisor.getAdvice().getClass().getName().startsWith(PACKAGE);
    }

    /** Ignores the class's annotations, since they have already been checked for the guarded method. */
    static boolean isDeclaredOn(Method method) {
        return annotationsOn(method).findAny().isPresent();
    }

    /** Whether AspectJ weaves method security into classes, so that it runs inside Sluice's proxy. */
    static boolean isWoven(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getBeanDefinitionNames())
                .map(name -> beans.getBeanDefinition(name).getBeanClassName())
                .anyMatch(type -> type != null && type.startsWith(PACKAGE) && type.contains(".aspectj."));
    }

    /** Woven security never sees a call that Sluice refuses, so the fallback must repeat the security annotations. */
    static void requireRepeated(Class<?> owner, Method guarded, Method fallback) {
        // AspectJ weaves nothing for an annotation that a method only inherits.
        List<Annotation> repeated = annotationsOn(fallback)
                .filter(annotation -> annotation.getAggregateIndex() == 0)
                .map(MethodSecurity::asWritten)
                .toList();
        if (repeated.toString().contains("#") && !parameterNames(fallback).startsWith(parameterNames(guarded))) {
            throw new IllegalArgumentException("The security annotations on " + fallback.getName()
                    + " read arguments, so give it the parameters of " + guarded.getName() + ", under the same names");
        }
        Stream.concat(annotationsOn(guarded), annotationsOn(owner))
                .filter(MergedAnnotationPredicates.unique(MergedAnnotation::getType))
                .map(MethodSecurity::asWritten)
                .filter(required -> !repeated.contains(required))
                .findFirst()
                .ifPresent(missing -> {
                    throw new IllegalArgumentException("AspectJ weaves method security inside Sluice, so the fallback"
                            + " would answer users who may not call the method; repeat @"
                            + missing.annotationType().getSimpleName() + " on " + fallback.getName() + "("
                            + FallbackMethods.parameterList(fallback) + "), or remove the fallback");
                });
    }

    /** Each parameter's {@code @P} annotation and name, then a space so that a prefix test matches whole names. */
    private static String parameterNames(Method method) {
        return Stream.of(method.getParameters())
                .map(parameter ->
                        annotationsOn(parameter).map(MethodSecurity::asWritten).toList() + parameter.getName() + " ")
                .collect(Collectors.joining());
    }

    private static Annotation asWritten(MergedAnnotation<?> annotation) {
        return annotation.getRoot().synthesize();
    }

    /** The element's security annotations, its own before inherited ones. */
    private static Stream<MergedAnnotation<Annotation>> annotationsOn(AnnotatedElement element) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
                .filter(annotation ->
                        CHECKS.matcher(annotation.getType().getName()).matches());
    }

    void collectAdvisors(List<Advisor> ofProxy) {
        ofProxy.stream().filter(MethodSecurity::isAdvisor).forEach(advisors::add);
    }

    List<Object> interceptorsFor(Method method, Class<?> type) {
        return advisors.stream()
                .filter(advisor -> advisor instanceof PointcutAdvisor some
                        && some.getPointcut().getMethodMatcher().matches(method, type))
                .<Object>map(Advisor::getAdvice)
                .toList();
    }
}
