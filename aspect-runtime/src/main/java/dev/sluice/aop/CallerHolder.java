package dev.sluice.aop;

import dev.sluice.expression.Caller;
import dev.sluice.http.WebCaller;
import io.micrometer.context.ContextRegistry;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the caller on a thread other than its request's own. */
public final class CallerHolder {

    /** The caller's key in a Reactor context. */
    public static final String KEY = Caller.class.getName();

    private static final ThreadLocal<@Nullable Caller> CALLER = new ThreadLocal<>();

    private CallerHolder() {}

    static @Nullable Caller get() {
        return CALLER.get();
    }

    /** Makes it this thread's caller, and returns the one to put back afterwards. */
    public static @Nullable Caller swap(@Nullable Caller caller) {
        Caller previous = CALLER.get();
        CALLER.set(caller);
        return previous;
    }

    static void runFor(Caller caller, Runnable task) {
        Caller previous = swap(caller);
        try {
            task.run();
        } finally {
            swap(previous);
        }
    }

    /** A server reuses a request's objects once it has ended, so only a copy may leave its thread. */
    static Caller copyOf(Caller caller) {
        return caller instanceof WebCaller request ? request.copy() : Caller.NOBODY;
    }

    static Map<String, Caller> toPropagate(Caller caller) {
        return Map.of(Registered.KEY, copyOf(caller));
    }

    /** The accessor is registered at its first use, since each one adds to the cost of all the application's propagation. */
    private static final class Registered {
        static final String KEY = register(CallerHolder.KEY);

        private static String register(String key) {
            ContextRegistry.getInstance().registerThreadLocalAccessor(key, CALLER);
            return key;
        }
    }
}
