package dev.sluice.internal.entry.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.security.Principal;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one response, and settles the calls that wait for its status. Each web stack's subclass reports the progress.
 *
 * <p>The response is open until {@code ended()}, which settles all waiting calls. Any thread may report. The monitor
 * guards changes to {@code ended} and the lists, and the other fields are volatile.
 */
public abstract class ResponseTracker {

    final @Nullable UploadTracker upload;

    private volatile List<HttpSettlement> handlers = List.of();
    private volatile List<RequestLimits> limits = List.of();
    private volatile @Nullable Throwable thrown;
    private volatile @Nullable Throwable escaped;
    private volatile boolean ended;
    /** Whether a limit will read the user, and the request has not passed Spring Security yet. */
    private volatile boolean awaitsSignIn;

    /** The request's user, kept because Spring Security forgets it before the response ends. */
    volatile @Nullable Principal user;

    volatile @Nullable Function<Throwable, OptionalInt> classifier;

    /** The inner calls that the latest exception passed through. It may yet be rendered as the client's fault. */
    private List<HttpSettlement> inner = List.of();

    /** @param upload null if the request has no body, or its progress cannot be seen */
    protected ResponseTracker(@Nullable UploadTracker upload) {
        this.upload = upload;
    }

    /** The time to start watching for the commit, so that requests without a guarded handler do not pay for that. */
    protected void onFirstHandler() {}

    /** The first value of one of the response's headers. */
    protected abstract @Nullable String header(String name);

    /** Called when the response has ended. Runs the task now, or when a WebSocket that the request opened closes. */
    protected void afterLastUse(Runnable task) {
        task.run();
    }

    protected boolean isDisconnected() {
        return false;
    }

    /** Records an exception thrown by the handler, or while its body was written. */
    protected final void thrown(Throwable exception) {
        thrown = exception;
    }

    /** Records an exception that reached the filters because no exception handler rendered it. */
    protected final void escaped(Throwable exception) {
        escaped = exception;
        thrown(exception);
    }

    /** Whether the exception handler failed, so that this exception or a client error, such as a 406, escaped. */
    final boolean failedToRender(Throwable exception) {
        Throwable last = escaped;
        return last != null
                && (Throwables.causes(last).anyMatch(exception::equals)
                        || Outcomes.ofException(last).status() < 500);
    }

    protected final void committed(Outcome delivered) {
        for (HttpSettlement call : handlers) {
            call.committed(delivered, thrown);
        }
        for (RequestLimits held : limits) {
            held.committed(delivered, thrown);
        }
    }

    /**
     * @param delivered null if the client left before it got a status
     * @param timed false if the handler's own thread wrote the response, so that only the client could delay it
     */
    protected final void ended(@Nullable Outcome delivered, boolean timed) {
        List<HttpSettlement> waiting;
        List<RequestLimits> held;
        synchronized (this) {
            ended = true;
            held = limits;
            limits = List.of();
            waiting = inner;
            inner = List.of();
        }
        try {
            for (HttpSettlement call : waiting) {
                call.ended(delivered, null, false);
            }
            for (HttpSettlement call : handlers) {
                call.ended(delivered, thrown, timed);
            }
        } finally {
            for (int i = 0; i < held.size(); i++) {
                held.get(i).ended(delivered, thrown, this::afterLastUse);
            }
        }
    }

    protected final boolean isPreparingBody() {
        return isOpen() && handlers.stream().anyMatch(HttpSettlement::isPreparingBody);
    }

    protected final synchronized boolean hasCalls() {
        return !handlers.isEmpty() || !inner.isEmpty();
    }

    /** Notes that a limit which ran before Spring Security will read the user. */
    public final void awaitSignIn() {
        awaitsSignIn = true;
    }

    public final boolean awaitsSignIn() {
        return awaitsSignIn;
    }

    /** @param principal null after a failed sign-in */
    public final void setUser(@Nullable Principal principal) {
        user = principal;
    }

    /** The request has passed Spring Security. Limits that only asked for a user need not wait for the response. */
    public final void signedIn(Principal principal) {
        user = principal;
        awaitsSignIn = false;
        limits.forEach(RequestLimits::refundEarly);
    }

    public final boolean isOpen() {
        return !ended;
    }

    /** Call {@link #addHandler} next, which starts watching for the commit. */
    final void addLimits(RequestLimits held) {
        synchronized (this) {
            if (!ended) {
                limits = with(limits, held);
                return;
            }
        }
        held.ended(null, null, Runnable::run);
    }

    /** A second handler is a retry, a forward or a later stage of a route, so earlier exceptions count as caught. */
    final void addHandler(HttpSettlement call) {
        List<HttpSettlement> earlier;
        synchronized (this) {
            earlier = handlers;
            handlers = with(earlier, call);
        }
        if (earlier.isEmpty()) {
            onFirstHandler();
        } else {
            earlier.stream().filter(other -> other.exception() != null).forEach(HttpSettlement::caught);
        }
    }

    final void await(HttpSettlement call, boolean handler) {
        if (handler && isOpen()) {
            return;
        }
        List<HttpSettlement> caught = List.of();
        synchronized (this) {
            if (ended) {
                caught = List.of(call);
            } else {
                List<Throwable> causes =
                        Throwables.causes(requireNonNull(call.exception())).toList();
                caught = inner.stream()
                        .filter(other -> !causes.contains(other.exception()))
                        .toList();
                inner = with(
                        inner.stream()
                                .filter(other -> causes.contains(other.exception()))
                                .toList(),
                        call);
            }
        }
        caught.forEach(HttpSettlement::caught);
    }

    private static <T> List<T> with(List<T> calls, T call) {
        return calls.isEmpty()
                ? List.of(call)
                : Stream.concat(calls.stream(), Stream.of(call)).toList();
    }
}
