package dev.sluice.internal.entry.context;

import static org.springframework.util.ReflectionUtils.invokeMethod;

import java.lang.reflect.Method;
import org.springframework.util.ClassUtils;

/** Captures Spring Cloud Sleuth's trace from Brave, by reflection, since Sleuth registers nothing with Micrometer. */
final class SleuthTrace {

    private static final Method TRACING = method("brave.Tracing", "current");
    private static final Method HOLDER = method("brave.Tracing", "currentTraceContext");
    private static final Method GET = method("brave.propagation.CurrentTraceContext", "get");
    private static final Method ENTER =
            method("brave.propagation.CurrentTraceContext", "maybeScope", type("brave.propagation.TraceContext"));
    private static final Method LEAVE = method("brave.propagation.CurrentTraceContext.Scope", "close");

    private SleuthTrace() {}

    static ThreadContext capture() {
        Object tracing = invokeMethod(TRACING, null);
        if (tracing == null) {
            return ThreadContext.NONE;
        }
        Object holder = invokeMethod(HOLDER, tracing);
        Object trace = invokeMethod(GET, holder);
        return task -> {
            Object scope = invokeMethod(ENTER, holder, trace);
            try {
                task.run();
            } finally {
                invokeMethod(LEAVE, scope);
            }
        };
    }

    private static Method method(String owner, String name, Class<?>... parameters) {
        return ClassUtils.getMethod(type(owner), name, parameters);
    }

    private static Class<?> type(String name) {
        return ClassUtils.resolveClassName(name, SleuthTrace.class.getClassLoader());
    }
}
