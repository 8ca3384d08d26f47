package dev.sluice.internal.entry.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request's response until it has ended, with the calls that wait for that. Each web stack reports its progress. */
public class ResponseTracker {

    final @Nullable UploadTracker upload;

    private volatile List<HttpSettlement> handlers = List.of();
    private volatile @Nullable Throwable thrown;
    private volatile @Nullable Throwable escaped;
    private volatile boolean ended;

    /** Gives an exception its status where the response's own will not show it, as in GraphQL. */
    volatile @Nullable Function<Throwable, OptionalInt> classifier;

    /** The calls further in that the latest exception has left, which may yet be rendered as the client's fault. */
    private List<HttpSettlement> inner = List.of();

    /** @param upload null if the request has no body, or its progress cannot be seen */
    protected ResponseTracker(@Nullable UploadTracker upload) {
        this.upload = upload;
    }

    /** Called when the first handler or route begins, since other requests need not report their commit. */
    protected void onFirstHandler() {}

    /** Whether the client is known to have gone. */
    protected boolean isDisconnected() {
        return false;
    }

    /** An exception has left the handler, or has broken the writing of its body. */
    protected final void thrown(Throwable exception) {
        thrown = exception;
    }

    /** Such an exception has reached the filters, since no exception handler has rendered it. */
    protected final void escaped(Throwable exception) {
        escaped = exception;
        thrown(exception);
    }

    /** Whether the exception's handler gave way: to the exception itself, or to an error about what the client accepts. */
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
    }

    /**
     * @param delivered null if the client left before it got a status
     * @param timed false if the response was written on the handler's own thread, where only the client can delay it
     */
    protected final void ended(@Nullable Outcome delivered, boolean timed) {
        List<HttpSettlement> waiting;
        synchronized (this) {
            ended = true;
            waiting = inner;
            inner = List.of();
        }
        for (HttpSettlement call : waiting) {
            call.ended(delivered, null, false);
        }
        for (HttpSettlement call : handlers) {
            call.ended(delivered, thrown, timed);
        }
    }

    protected final boolean isPreparingBody() {
        return isOpen() && handlers.stream().anyMatch(HttpSettlement::isPreparingBody);
    }

    protected final synchronized boolean hasCalls() {
        return !handlers.isEmpty() || !inner.isEmpty();
    }

    public final boolean isOpen() {
        return !ended;
    }

    /** A second one is a retry, a forward or a later stage of a route. */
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

    private static List<HttpSettlement> with(List<HttpSettlement> calls, HttpSettlement call) {
        return calls.isEmpty()
                ? List.of(call)
                : Stream.concat(calls.stream(), Stream.of(call)).toList();
    }
}
