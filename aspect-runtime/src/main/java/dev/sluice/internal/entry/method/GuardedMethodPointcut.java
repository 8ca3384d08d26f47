package dev.sluice.internal.entry.method;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.settings.MisconfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the methods of a class that Sluice guards. It uses no beans, so it can run while beans are being created. */
final class GuardedMethodPointcut extends StaticMethodMatcherPointcut {

    /** Interfaces and annotations of methods that the container calls. An annotation on a class skips those methods. */
    private static final Pattern LIFECYCLE = Pattern.compile("java\\.lang\\.(Object|AutoCloseable)"
            + "|org\\.springframework\\.(context|beans\\.factory|core|boot|aop)\\..*"
            + "|(javax|jakarta)\\.annotation\\.P(ostConstruct|reDestroy)");

    private static final List<String> OTHER_HANDLERS = List.of(
            "org.springframework.graphql.data.method.annotation.SchemaMapping",
            "org.springframework.graphql.data.method.annotation.BatchMapping",
            "org.springframework.graphql.data.federation.EntityMapping",
            "org.springframework.messaging.handler.annotation.MessageMapping",
            "org.springframework.messaging.simp.annotation.SubscribeMapping",
            "org.springframework.messaging.rsocket.service.RSocketExchange");

    private final Map<Class<?>, Set<Method>> found = new ConcurrentHashMap<>();

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        Set<Method> methods = of(targetClass);
        return !methods.isEmpty() && methods.contains(implementation(method, targetClass));
    }

    Set<Method> of(Class<?> type) {
        return found.computeIfAbsent(userClass(type), GuardedMethodPointcut::find);
    }

    /** The method that a call actually runs; or the interface's method, if the bean's class is itself a JDK proxy. */
    static Method implementation(Method method, Class<?> type) {
        return Proxy.isProxyClass(type)
                ? BridgeMethodResolver.findBridgedMethod(method)
                : AopUtils.getMostSpecificMethod(method, userClass(type));
    }

    /** The type whose annotations apply to the method: the bean's class, or for a JDK proxy its narrowest interface. */
    static Class<?> owner(Method method, Class<?> type) {
        return !Proxy.isProxyClass(type)
                ? userClass(type)
                : Stream.of(type.getInterfaces())
                        .filter(method.getDeclaringClass()::isAssignableFrom)
                        .reduce((wider, other) -> wider.isAssignableFrom(other) ? other : wider)
                        .orElse(method.getDeclaringClass());
    }

    /** The class that the application wrote, behind any subclass that Spring or Mockito generated. */
    static Class<?> userClass(Class<?> type) {
        if (!type.getName().contains("$MockitoMock$")) {
            return ClassUtils.getUserClass(type);
        }
        return type.getSuperclass() == Object.class ? type.getInterfaces()[0] : userClass(type.getSuperclass());
    }

    /** Whether the annotations on the class {@code owner} apply to this method. */
    static boolean isCovered(Method method, Class<?> owner) {
        int modifiers = method.getModifiers();
        if (!Declaration.existsOn(owner)
                || Modifier.isStatic(modifiers)
                || Modifier.isFinal(modifiers)
                || RouteBeanType.anyIncludes(owner)) {
            return false;
        }
        if (isController(owner)) {
            return (isHandler(method, owner) || OTHER_HANDLERS.stream().anyMatch(marker -> has(method, marker)))
                    && !Modifier.isPrivate(modifiers)
                    && !isFallback(method, owner);
        }
        return Modifier.isPublic(modifiers)
                && !has(owner, Configuration.class.getName())
                && !isLifecycle(method, owner)
                && !isFallback(method, owner);
    }

    /** Whether the method is a controller's handler of HTTP requests, as opposed to GraphQL or messages. */
    static boolean isHandler(Method method, Class<?> owner) {
        return isController(owner)
                && (has(method, "org.springframework.web.bind.annotation.RequestMapping")
                        || has(method, "org.springframework.web.service.annotation.HttpExchange"));
    }

    private static Set<Method> find(Class<?> type) {
        boolean anyCovered = Declaration.existsOn(type);
        // Annotations on a @Bean method apply to the routes that it creates, not to the method.
        Set<Method> methods = methodsOf(type)
                .filter(method ->
                        Declaration.existsOn(method) || (anyCovered && isCovered(method, owner(method, type))))
                .filter(method -> !has(method, Bean.class.getName()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
        methods.forEach(method -> requireInterceptable(method, type));
        return methods;
    }

    private static Stream<Method> methodsOf(Class<?> type) {
        return Proxy.isProxyClass(type) || type.isInterface()
                ? Stream.of(type.isInterface() ? new Class<?>[] {type} : type.getInterfaces())
                        .flatMap(api -> Stream.of(api.getMethods()))
                        .map(BridgeMethodResolver::findBridgedMethod)
                : Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS))
                        .map(method -> implementation(method, type));
    }

    private static void requireInterceptable(Method method, Class<?> type) {
        String location = MethodEntryPoint.describe(type, method);
        int obstacle = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (obstacle != 0) {
            String word = Modifier.toString(obstacle);
            throw new MisconfigurationException(
                    location,
                    "a proxy cannot guard a " + word + " method; remove " + word + ", and call it from another bean");
        }
        if (Stream.of(method.getAnnotations())
                .anyMatch(marker -> marker.annotationType().getSimpleName().matches("PostConstruct|PreDestroy"))) {
            throw new MisconfigurationException(
                    location,
                    "the container calls it without the proxy; guard a method of another bean, and call that");
        }
        if (Modifier.isFinal(type.getModifiers()) && type.getInterfaces().length == 0) {
            throw new MisconfigurationException(location, "a proxy cannot extend a final class; remove final");
        }
    }

    private static boolean isLifecycle(Method method, Class<?> owner) {
        Stream<Class<?>> declaring = Stream.concat(
                        Stream.of(Object.class), ClassUtils.getAllInterfacesForClassAsSet(owner).stream())
                .map(type -> ClassUtils.getMethodIfAvailable(type, method.getName(), method.getParameterTypes()))
                .filter(Objects::nonNull)
                .map(Method::getDeclaringClass);
        Stream<Class<?>> markers = Stream.of(method.getAnnotations())
                .<Class<?>>map(Annotation::annotationType)
                .filter(marker -> marker != Order.class);
        return (AutoCloseable.class.isAssignableFrom(owner) && method.getName().equals("close"))
                || Stream.concat(declaring, markers)
                        .anyMatch(type -> LIFECYCLE.matcher(type.getName()).matches());
    }

    private static boolean isFallback(Method method, Class<?> owner) {
        return Stream.<AnnotatedElement>concat(Stream.of(owner), methodsOf(owner))
                .flatMap(element -> annotations(element).stream())
                .filter(annotation ->
                        Set.of(RateLimited.class, CircuitProtected.class).contains(annotation.getType()))
                .anyMatch(annotation -> annotation.getString("fallback").equals(method.getName()));
    }

    private static boolean isController(Class<?> type) {
        return has(type, Controller.class.getName());
    }

    private static boolean has(AnnotatedElement element, String annotation) {
        return annotations(element).isPresent(annotation);
    }

    private static MergedAnnotations annotations(AnnotatedElement element) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
    }
}
