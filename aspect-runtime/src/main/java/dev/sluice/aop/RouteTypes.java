package dev.sluice.aop;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The kinds of bean whose annotations are for a gateway's routes. Known by name, since the gateway may be absent. */
final class RouteTypes {

    private static final Pattern NAMES =
            Pattern.compile("org\\.springframework\\.cloud\\.gateway\\.route\\.Route(Definition)?(Locator)?");

    private RouteTypes() {}

    static boolean includes(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return NAMES.matcher(type.getName()).matches()
                || (parent != null && includes(parent))
                || Stream.of(type.getInterfaces()).anyMatch(RouteTypes::includes);
    }
}
