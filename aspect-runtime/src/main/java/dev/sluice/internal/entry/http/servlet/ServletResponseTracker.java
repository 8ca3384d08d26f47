package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;

/**
 * Tracks a servlet response until the last dispatch leaves the filters, or an asynchronous request completes or fails.
 * Container threads and a polling timer both report; each poll holds the monitor.
 */
final class ServletResponseTracker extends ResponseTracker {

    static final String ATTRIBUTE = ServletResponseTracker.class.getName();

    /** The attribute in which Spring MVC leaves an exception that an exception handler has dealt with. */
    private static final String HANDLED = "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

    private static final long FIRST_POLL_MICROS = 5_000;

    private final Object request;
    private final Object response;

    /** Whether a handler returned before its response began, as with a {@code DeferredResult}. */
    private volatile boolean respondsLater;

    private volatile @Nullable Executor afterWebSocket;

    ServletResponseTracker(Object request, Object response) {
        super(null);
        this.request = request;
        this.response = response;
    }

    /** @param afterClose runs a task once the WebSocket that the request asks for has closed */
    void upgradesTo(Executor afterClose) {
        afterWebSocket = afterClose;
    }

    void returned() {
        if (ServletApi.isAsyncStarted(request)) {
            continueAsynchronously();
            return;
        }
        // A timeout is the normal end of an emitter's stream. One before the first byte shows in the status anyway.
        if (ServletApi.attribute(request, HANDLED) instanceof Throwable handled
                && !(handled instanceof AsyncRequestTimeoutException)) {
            thrown(handled);
        }
        ended(delivered(), respondsLater);
    }

    /** The container will respond 500, unless the response is committed or already has an error status. */
    void failed(Throwable exception) {
        escaped(exception);
        boolean settled = ServletApi.isCommitted(response) || ServletApi.status(response) >= 400;
        ended(settled ? delivered() : Outcomes.ofResult(null, 500), respondsLater);
    }

    /** The request may end with no further dispatch. After a broken connection, Tomcat 9 never calls onComplete. */
    private void continueAsynchronously() {
        respondsLater = isPreparingBody();
        ServletApi.addAsyncListener(
                request,
                Map.of(
                        "onComplete", () -> ended(isOpen() ? delivered() : null, true),
                        // An error status here is the container's report of the broken connection, not the handler's.
                        "onError",
                                () -> ended(
                                        isOpenAndCommitted() && delivered().status() < 400 ? delivered() : null,
                                        true)));
        poll(0);
    }

    /**
     * Polls for two changes that have no event: the response's first byte (the delay is an eighth of the time elapsed),
     * and Tomcat recycling the request, as it does if the connection breaks just as a dispatch returns.
     */
    private synchronized void poll(long elapsed) {
        if (!isOpen() || !hasCalls()) {
            return;
        }
        if (isRecycled()) {
            ended(null, true);
            return;
        }
        if (isPreparingBody() && ServletApi.isCommitted(response) && ServletApi.status(response) < 300) {
            committed(delivered());
        }
        long delay = isPreparingBody() ? Math.max(FIRST_POLL_MICROS, elapsed / 8) : Micros.SECOND;
        Scheduler.SYSTEM.after(delay, () -> poll(elapsed + delay));
    }

    @Override
    protected @Nullable String header(String name) {
        return isRecycled() ? null : ServletApi.responseHeader(response, name);
    }

    @Override
    protected void afterLastUse(Runnable task) {
        Executor afterClose = afterWebSocket;
        if (afterClose != null && !isRecycled() && ServletApi.status(response) == 101) {
            afterClose.execute(task);
        } else {
            task.run();
        }
    }

    private boolean isRecycled() {
        try {
            return !equals(ServletApi.attribute(request, ATTRIBUTE));
        } catch (IllegalStateException recycled) {
            return true;
        }
    }

    private boolean isOpenAndCommitted() {
        return isOpen() && ServletApi.isCommitted(response);
    }

    private Outcome delivered() {
        int status = ServletApi.status(response);
        return new Outcome(
                null,
                null,
                status,
                (status == 429 || status == 503) && ServletApi.hasHeader(response, Outcomes.REFUSED_HEADER));
    }
}
