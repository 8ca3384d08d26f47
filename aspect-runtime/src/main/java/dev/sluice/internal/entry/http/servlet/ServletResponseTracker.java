package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.util.Map;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;

/** Follows a servlet response through its dispatches, to its end. */
final class ServletResponseTracker extends ResponseTracker {

    static final String ATTRIBUTE = ServletResponseTracker.class.getName();

    /** Where Spring MVC leaves an exception that a handler for it has dealt with. */
    private static final String HANDLED = "org.springframework.web.servlet.DispatcherServlet.EXCEPTION";

    private static final long FIRST_POLL_MICROS = 5_000;

    private final Object request;
    private final Object response;

    /** Whether a handler returned before its first byte was there, as one with a {@code DeferredResult} does. */
    private volatile boolean answersLater;

    ServletResponseTracker(Object request, Object response) {
        super(null);
        this.request = request;
        this.response = response;
    }

    /** A dispatch has left the filters without an exception. */
    void returned() {
        if (ServletApi.isAsyncStarted(request)) {
            continueAsynchronously();
            return;
        }
        // An emitter's stream ends with a timeout as a matter of course. Before a first byte, the status tells of it.
        if (ServletApi.attribute(request, HANDLED) instanceof Throwable handled
                && !(handled instanceof AsyncRequestTimeoutException)) {
            thrown(handled);
        }
        ended(delivered(), answersLater);
    }

    /** The container will answer 500, unless a status has been settled. */
    void failed(Throwable exception) {
        escaped(exception);
        boolean settled = ServletApi.isCommitted(response) || ServletApi.status(response) >= 400;
        ended(settled ? delivered() : Outcomes.ofResult(null, 500), answersLater);
    }

    /** The request may end with no further dispatch. After a broken connection, Tomcat 9 does not even complete it. */
    private void continueAsynchronously() {
        answersLater = isPreparingBody();
        ServletApi.addAsyncListener(
                request,
                Map.of(
                        "onComplete", () -> ended(isAnswered() ? delivered() : null, true),
                        // An error status is then the container's word on the connection, not the handler's.
                        "onError", () -> ended(isAnswered() && delivered().status() < 400 ? delivered() : null, true)));
        poll(0);
    }

    /**
     * Looks for what has no event. One is the response's first byte, which is noticed at most an eighth late. The other
     * is that Tomcat has dropped the request, as it does if the connection breaks just as a dispatch returns.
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

    private boolean isRecycled() {
        try {
            return !equals(ServletApi.attribute(request, ATTRIBUTE));
        } catch (IllegalStateException recycled) {
            return true;
        }
    }

    private boolean isAnswered() {
        return isOpen() && ServletApi.isCommitted(response);
    }

    private Outcome delivered() {
        return Outcomes.ofResult(null, ServletApi.status(response));
    }
}
