package dev.sluice.internal.config.expression;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the responses and exceptions of HTTP libraries by their getters' names, which differ between Boot lines. */
public final class ResponseTypes {

    private static final ClassValue<Optional<Method>> HEADERS = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Optional.ofNullable(getter(type, "getResponseHeaders", "responseHeaders", "getHeaders", "headers"));
        }
    };

    private ResponseTypes() {}

    /** The first value of a header. Null if it is absent, or if the object is no response. */
    public static @Nullable String header(@Nullable Object response, String name) {
        Method getter =
                response == null ? null : HEADERS.get(response.getClass()).orElse(null);
        Object headers = getter == null ? null : ReflectionUtils.invokeMethod(getter, response);
        if (headers instanceof Map<?, ?> byName) {
            return byName.entrySet().stream()
                    .filter(header -> name.equalsIgnoreCase(String.valueOf(header.getKey())))
                    .flatMap(header -> ((Collection<?>) header.getValue()).stream())
                    .map(String::valueOf)
                    .findFirst()
                    .orElse(null);
        }
        Method first =
                headers == null ? null : ClassUtils.getMethodIfAvailable(headers.getClass(), "getFirst", String.class);
        if (first == null) {
            return null;
        }
        ReflectionUtils.makeAccessible(first);
        return (String) ReflectionUtils.invokeMethod(first, headers, name);
    }

    /** Only the getters of HTTP libraries count: an application's own {@code getStatus} can mean anything. */
    public static @Nullable Method getter(Class<?> type, String... names) {
        List<Class<?>> libraryTypes = Stream.concat(
                        lineage(type), ClassUtils.getAllInterfacesForClassAsSet(type).stream())
                .filter(known -> Modifier.isPublic(known.getModifiers()))
                .filter(known -> known.getName().matches("(org\\.springframework\\.(http|web)|feign)\\..*"))
                .toList();
        return Stream.of(names)
                .flatMap(name -> libraryTypes.stream()
                        .map(known -> ClassUtils.getMethodIfAvailable(known, name, new Class<?>[0])))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    public static Stream<Class<?>> lineage(Class<?> type) {
        return Stream.iterate(type, Objects::nonNull, Class::getSuperclass);
    }
}
