package dev.sluice.aop;

import dev.sluice.plan.Declaration;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the methods of a class that Sluice guards. It needs no beans, so it can run while they are being made. */
final class AnnotatedMethods extends StaticMethodMatcherPointcut {

    private final Map<Class<?>, Set<Method>> found = new ConcurrentHashMap<>();

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        Set<Method> methods = of(targetClass);
        return !methods.isEmpty() && methods.contains(implementation(method, targetClass));
    }

    Set<Method> of(Class<?> type) {
        return found.computeIfAbsent(ClassUtils.getUserClass(type), AnnotatedMethods::find);
    }

    /** The method that a call reaches; for a class that is itself a JDK proxy, the interface's. */
    static Method implementation(Method method, Class<?> type) {
        return Proxy.isProxyClass(type) ? method : AopUtils.getMostSpecificMethod(method, type);
    }

    private static Set<Method> find(Class<?> type) {
        Stream<Method> methods = Proxy.isProxyClass(type)
                ? Stream.of(type.getInterfaces()).flatMap(api -> Stream.of(api.getMethods()))
                : Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
                        .map(method -> implementation(method, type));
        // Annotations on a @Bean method are meant for the routes that it makes.
        return methods.filter(method ->
                        Declaration.existsOn(method) && !AnnotatedElementUtils.hasAnnotation(method, Bean.class))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    static boolean isHandler(Method method, Class<?> owner) {
        return isController(owner) && has(method, "org.springframework.web.bind.annotation.RequestMapping");
    }

    private static boolean isController(Class<?> type) {
        return has(type, Controller.class.getName());
    }

    private static boolean has(AnnotatedElement element, String annotation) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .isPresent(annotation);
    }
}
