package dev.sluice.internal.entry.context;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.http.HttpRequestView;
import io.micrometer.context.ContextRegistry;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the current request on threads other than the one that the server gave it. */
public final class RequestViewHolder {

    /** The key of the request in a Reactor context. */
    public static final String KEY = RequestView.class.getName();

    private static final ThreadLocal<@Nullable RequestView> REQUEST = new ThreadLocal<>();

    private RequestViewHolder() {}

    static @Nullable RequestView get() {
        return REQUEST.get();
    }

    /** Sets this thread's request, and returns the previous one for restoring afterwards. */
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

    /** A server reuses a request's objects once the request has ended, so other threads may only be given a copy. */
    public static RequestView copyOf(RequestView request) {
        return request instanceof HttpRequestView http ? http.copy() : RequestView.NONE;
    }

    static Map<String, RequestView> toPropagate(RequestView request) {
        return Map.of(Registered.KEY, copyOf(request));
    }

    /** Registers the accessor on first use, since every accessor slows all context propagation in the application. */
    private static final class Registered {
        static final String KEY = register(RequestViewHolder.KEY);

        private static String register(String key) {
            ContextRegistry.getInstance().registerThreadLocalAccessor(key, REQUEST);
            return key;
        }
    }
}
