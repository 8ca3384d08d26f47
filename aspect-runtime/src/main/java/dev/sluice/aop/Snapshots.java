package dev.sluice.aop;

import static org.springframework.util.ReflectionUtils.invokeMethod;

import dev.sluice.http.WebCaller;
import dev.sluice.pipeline.Caller;
import dev.sluice.security.SecurityContexts;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;

/**
 * Captures a {@link ThreadContext}, and knows which caller was brought to a thread. What a call did not have is cleared
 * while it runs, since the thread may be serving another caller.
 */
final class Snapshots {

    private static final ThreadLocal<@Nullable Caller> CALLER = new ThreadLocal<>();
    private static final ContextSnapshotFactory REGISTERED =
            ContextSnapshotFactory.builder().clearMissing(true).build();

    /** Not in the global registry, where they would change what the rest of the application propagates. */
    private static final ContextSnapshotFactory OWN = ContextSnapshotFactory.builder()
            .clearMissing(true)
            .contextRegistry(SecurityContexts.addTo(new ContextRegistry()
                    .<Map<String, String>>registerThreadLocalAccessor(
                            "mdc", MDC::getCopyOfContextMap, MDC::setContextMap, MDC::clear)))
            .build();

    private static final boolean SLEUTH = ClassUtils.isPresent(
            "org.springframework.cloud.sleuth.brave.bridge.BraveTracer", Snapshots.class.getClassLoader());

    private Snapshots() {}

    static ThreadContext capture(Caller caller) {
        ContextSnapshot own = OWN.captureAll();
        ContextSnapshot registered = REGISTERED.captureAll();
        ThreadContext sleuth = SLEUTH ? SleuthTrace.capture() : ThreadContext.NONE;
        Caller copy = copyOf(caller);
        // The trace goes in after the MDC, since it writes there too.
        return task -> own.wrap(registered.wrap(() -> sleuth.run(() -> runFor(copy, task))))
                .run();
    }

    private static void runFor(Caller caller, Runnable task) {
        Caller previous = bring(caller);
        try {
            task.run();
        } finally {
            bring(previous);
        }
    }

    /** The accessor is registered only now, since each one adds to the cost of all the application's propagation. */
    static Map<String, Caller> toPropagate(Caller caller) {
        return Map.of(Registered.KEY, copyOf(caller));
    }

    private static final class Registered {
        static final String KEY = register(Caller.class.getName());

        private static String register(String key) {
            ContextRegistry.getInstance().registerThreadLocalAccessor(key, CALLER);
            return key;
        }
    }

    /** Spring Cloud Sleuth registers nothing with Micrometer. It keeps the trace in Brave, which is called by name. */
    private static final class SleuthTrace {
        private static final Method TRACING = method("brave.Tracing", "current");
        private static final Method HOLDER = method("brave.Tracing", "currentTraceContext");
        private static final Method GET = method("brave.propagation.CurrentTraceContext", "get");
        private static final Method ENTER =
                method("brave.propagation.CurrentTraceContext", "maybeScope", type("brave.propagation.TraceContext"));
        private static final Method LEAVE = method("brave.propagation.CurrentTraceContext.Scope", "close");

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
            return ClassUtils.resolveClassName(name, Snapshots.class.getClassLoader());
        }
    }

    /** A server reuses a request's objects once it has ended, so only a copy may leave its thread. */
    static Caller copyOf(Caller caller) {
        return caller instanceof WebCaller request ? request.copy() : Caller.NOBODY;
    }

    static @Nullable Caller broughtCaller() {
        return CALLER.get();
    }

    /** Makes it this thread's caller, and returns the one to put back afterwards. */
    static @Nullable Caller bring(@Nullable Caller caller) {
        Caller previous = CALLER.get();
        CALLER.set(caller);
        return previous;
    }
}
