package dev.sluice.http;

import dev.sluice.pipeline.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request's response until it has ended, with the calls that wait for that. Each web stack reports its progress. */
public class OpenResponse {

    final @Nullable Upload upload;

    private volatile List<Settlement> handlers = List.of();
    private volatile @Nullable Throwable thrown;
    private volatile boolean open = true;

    /** The last call further in whose exception may yet be rendered as the client's fault. */
    private @Nullable Settlement inner;

    /** @param upload null if the request has no body, or its progress cannot be seen */
    protected OpenResponse(@Nullable Upload upload) {
        this.upload = upload;
    }

    /** Called when the first handler or route begins, since other requests need not report their commit. */
    protected void onFirstHandler() {}

    /** An exception has left the handler, or has broken the writing of its body. */
    public final void thrown(Throwable exception) {
        thrown = exception;
    }

    protected final void committed(Outcome told) {
        handlers.forEach(call -> call.committed(told, thrown));
    }

    /**
     * @param told null if the client left before it got a status
     * @param timed false if the response was written on the handler's own thread, where only the client can delay it
     */
    protected final void ended(@Nullable Outcome told, boolean timed) {
        Settlement last;
        synchronized (this) {
            open = false;
            last = inner;
            inner = null;
        }
        if (last != null) {
            last.ended(told, null, false);
        }
        handlers.forEach(call -> call.ended(told, thrown, timed));
    }

    protected final boolean isPreparingBody() {
        return open && handlers.stream().anyMatch(Settlement::isPreparingBody);
    }

    protected final synchronized boolean hasCalls() {
        return !handlers.isEmpty() || inner != null;
    }

    public final boolean isOpen() {
        return open;
    }

    final synchronized void addHandler(Settlement call) {
        if (handlers.isEmpty()) {
            handlers = List.of(call);
            onFirstHandler();
        } else {
            List<Settlement> all = new ArrayList<>(handlers);
            all.add(call);
            handlers = all;
        }
    }

    final void await(Settlement call, boolean handler) {
        Settlement overdue;
        synchronized (this) {
            overdue = !open ? call : handler ? null : inner;
            inner = open && !handler ? call : inner;
        }
        if (overdue != null) {
            overdue.caught();
        }
    }
}
