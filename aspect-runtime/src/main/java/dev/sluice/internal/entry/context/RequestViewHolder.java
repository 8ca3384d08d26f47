package dev.sluice.internal.entry.context;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.http.HttpRequestView;
import io.micrometer.context.ContextRegistry;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the caller on a thread other than its request's own. */
public final class RequestViewHolder {

    /** The caller's key in a Reactor context. */
    public static final String KEY = RequestView.class.getName();

    private static final ThreadLocal<@Nullable RequestView> REQUEST = new ThreadLocal<>();

    private RequestViewHolder() {}

    static @Nullable RequestView get() {
        return REQUEST.get();
    }

    /** Makes it this thread's caller, and returns the one to put back afterwards. */
    public static @Nullable RequestView swap(@Nullable RequestView request) {
        RequestView previous = REQUEST.get();
        REQUEST.set(request);
        return previous;
    }

    static void runFor(RequestView request, Runnable task) {
        RequestView previous = swap(request);
        try {
            task.run();
        } finally {
            swap(previous);
        }
    }

    /** A server reuses a request's objects once it has ended, so only a copy may leave its thread. */
    public static RequestView copyOf(RequestView request) {
        return request instanceof HttpRequestView http ? http.copy() : RequestView.NONE;
    }

    static Map<String, RequestView> toPropagate(RequestView request) {
        return Map.of(Registered.KEY, copyOf(request));
    }

    /** The accessor is registered at its first use, since each one adds to the cost of all the application's propagation. */
    private static final class Registered {
        static final String KEY = register(RequestViewHolder.KEY);

        private static String register(String key) {
            ContextRegistry.getInstance().registerThreadLocalAccessor(key, REQUEST);
            return key;
        }
    }
}
