package dev.sluice.internal.entry.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallTimeoutException;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Settlement;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Settles the permit of a call in a request, at the right time and by the right status.
 *
 * <p>A handler or a route lasts until its response has ended, and goes by the status that the client got. Any other call
 * waits for the response only if it threw something that the application may render as the client's fault. A fallback
 * cannot wait, so there the exception's handler is asked for the status.
 */
public final class HttpSettlement implements Settlement {

    /** What a call is to the response. */
    public enum Role {
        /** Its result is not the response. */
        INNER,
        /** It has answered once the response is committed. */
        HANDLER,
        /** It has answered once the upstream's headers are there, which is when it returns. */
        ROUTE
    }

    private final Permit permit;
    private final HttpRequestView request;
    private final @Nullable ResponseTracker response;
    private final Role role;
    private final UploadTracker.@Nullable Share upload;

    /** How the call itself ended; null while it runs. */
    private volatile @Nullable Outcome own;

    /** The exception handler that is written for the call's exception, unless it is a catch-all. */
    private volatile @Nullable ExceptionStatus handling;

    private HttpSettlement(Permit permit, HttpRequestView request, Role role) {
        this.permit = permit;
        this.request = request;
        this.role = role;
        this.response = request.response();
        this.upload = response == null || response.upload == null ? null : response.upload.fromNow();
    }

    /** Outside a request there is nothing to wait for, and the permit settles itself. */
    public static Settlement start(Permit permit, RequestView request, Role role) {
        return request instanceof HttpRequestView http ? within(http, permit, role) : permit;
    }

    private static HttpSettlement within(HttpRequestView request, Permit permit, Role role) {
        HttpSettlement call = new HttpSettlement(permit, request, role);
        if (call.upload != null) {
            permit.excludeFromTime(call.upload::waited);
        }
        if (call.isHandler() && call.response != null) {
            call.response.addHandler(call);
        }
        return call;
    }

    @Override
    public @Nullable FallbackCall returned(Outcome returned, Fallback fallback) {
        try {
            return fallback.ifAnswerable(settleOrAwait(returned, fallback));
        } catch (RuntimeException | Error e) {
            permit.cancel();
            throw e;
        }
    }

    private @Nullable FallbackCall settleOrAwait(Outcome returned, Fallback fallback) {
        if (returned.exception() != null && isHandler() && response != null && response.isDisconnected()) {
            permit.cancel();
            return null;
        }
        if (upload != null && upload.explainsTimeout(returned)) {
            // It is not counted, but a fallback answers it like any timeout.
            permit.settle(new Outcome(null, null, returned.status(), true));
            return permit.isFailure(returned) ? permit.failureOf(returned) : null;
        }
        Outcome outcome = blamingUpload(returned);
        boolean failure = permit.isFailure(outcome);
        Throwable exception = outcome.exception();
        boolean isFinal =
                exception == null ? failure || outcome.status() >= 400 : exception instanceof CallTimeoutException;
        if (exception != null && failure && !isFinal) {
            Function<Throwable, OptionalInt> classifier = response == null ? null : response.classifier;
            if (classifier != null) {
                int status = classifier.apply(exception).orElse(outcome.status());
                return settle(outcome, status, status);
            }
            handling = request.exceptionStatusOf(exception);
        }
        if (!isResponseOpen() || (failure && fallback.ifAnswerable(permit.failureOf(outcome)) != null)) {
            return settleAhead(outcome);
        }
        return (isHandler() ? !isFinal : handling != null) ? awaitResponse(outcome) : permit.settle(outcome);
    }

    /** Where the response cannot be awaited, the exception's handler is asked what it will be. */
    private @Nullable FallbackCall settleAhead(Outcome outcome) {
        OptionalInt delivered = handlersStatus();
        if (delivered.isPresent()) {
            return settle(outcome, delivered.getAsInt(), delivered.getAsInt());
        }
        // One that does not show its status answers a handler's exception itself, in the fallback's place.
        return isHandler() && handling != null && isResponseOpen() ? awaitResponse(outcome) : permit.settle(outcome);
    }

    private @Nullable FallbackCall awaitResponse(Outcome outcome) {
        if (outcome.exception() != null) {
            permit.freeSlot();
        } else if (role == Role.ROUTE) {
            permit.onResponse();
        }
        permit.stopClock();
        own = outcome;
        requireNonNull(response).await(this, isHandler());
        return null;
    }

    /** What it threw, if it is waiting to see how that is rendered. */
    @Nullable
    Throwable exception() {
        Outcome outcome = own;
        return outcome == null ? null : outcome.exception();
    }

    /** Whether it has returned, and has yet to send its first byte. */
    boolean isPreparingBody() {
        return own != null && permit.awaitsResponse();
    }

    /** The response's status has been sent. */
    void committed(Outcome sent, @Nullable Throwable late) {
        Outcome delivered = request.realOutcome(sent);
        if (delivered.exception() != null
                || late != null
                || exception() != null
                || delivered.status() >= 400
                || permit.isFailure(delivered)) {
            ended(delivered, late, true);
        } else {
            permit.onResponse();
        }
    }

    /**
     * @param delivered null if the client left before it got a status
     * @param late an exception that arose after the call had returned, as its body was written
     * @param timed whether the time since the call returned was the call's own, and not that of a slow reader
     */
    void ended(@Nullable Outcome delivered, @Nullable Throwable late, boolean timed) {
        if (permit.isSettled()) {
            return;
        }
        Outcome outcome = own;
        if (outcome == null || outcome.exception() == null) {
            if (timed) {
                permit.stopClock();
            }
            Outcome broken = late == null ? null : blamingUpload(Outcomes.ofException(late));
            // If the client went away after a good status, that stands. If it got a 5xx, its own fault caused that.
            if (broken != null
                    && (broken.status() != ClientFaults.STATUS || (delivered != null && delivered.status() >= 500))) {
                outcome = broken;
            } else if (delivered != null) {
                outcome = new Outcome(
                        outcome == null ? null : outcome.result(), null, delivered.status(), delivered.refused());
            } else {
                permit.cancel();
                return;
            }
        }
        int status = delivered == null ? outcome.status() : delivered.status();
        // A client can keep the exception's handler from rendering, by accepting no format that it writes.
        boolean unrendered =
                outcome.exception() != null && requireNonNull(response).failedToRender(outcome.exception());
        settle(outcome, unrendered ? handlersStatus().orElse(status) : status, status);
    }

    /** The request has gone on to another call, so this one's exception will not be rendered. */
    void caught() {
        ended(null, null, false);
    }

    /**
     * An exception's rendering can clear it of blame, but cannot add to it.
     *
     * @param rendered the status that the application gives the exception
     * @param delivered the status that the client got
     */
    private @Nullable FallbackCall settle(Outcome outcome, int rendered, int delivered) {
        boolean clears = outcome.exception() != null
                && (isHandler() ? rendered >= 300 || handling != null : rendered / 100 == 4)
                && permit.isFailure(outcome);
        return permit.settle(
                clears ? outcome.withStatus(rendered) : outcome, isHandler() ? outcome.withStatus(delivered) : outcome);
    }

    private OptionalInt handlersStatus() {
        ExceptionStatus known = handling;
        return known == null ? OptionalInt.empty() : known.status();
    }

    private boolean isHandler() {
        return role != Role.INNER;
    }

    private boolean isResponseOpen() {
        return response != null && response.isOpen();
    }

    private Outcome blamingUpload(Outcome outcome) {
        return upload != null && upload.explainsFailure(outcome)
                ? new Outcome(null, outcome.exception(), ClientFaults.STATUS, true)
                : outcome;
    }
}
