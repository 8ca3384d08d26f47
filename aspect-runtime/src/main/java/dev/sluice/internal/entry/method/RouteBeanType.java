package dev.sluice.internal.entry.method;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ReflectionUtils;

/** Bean types whose annotations apply to their routes, not their methods. Matched by name, as each may be absent. */
enum RouteBeanType {
    GATEWAY("org\\.springframework\\.cloud\\.gateway\\.route\\.Route(Definition)?(Locator)?"),
    ROUTER("org\\.springframework\\.web\\.(servlet\\.function|reactive\\.function\\.server)\\.RouterFunction");

    private final Pattern names;

    RouteBeanType(String names) {
        this.names = Pattern.compile(names);
    }

    static boolean anyIncludes(Class<?> type) {
        return GATEWAY.includes(type) || ROUTER.includes(type);
    }

    boolean includes(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return names.matcher(type.getName()).matches()
                || (parent != null && includes(parent))
                || Stream.of(type.getInterfaces()).anyMatch(this::includes);
    }

    boolean isOrMakes(Class<?> type) {
        return includes(type)
                || Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
                        .anyMatch(method -> method.isAnnotationPresent(Bean.class) && includes(method.getReturnType()));
    }
}
