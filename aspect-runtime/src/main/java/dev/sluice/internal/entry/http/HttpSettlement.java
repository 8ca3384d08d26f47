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
 * Settles the permit of a call made within an HTTP request, taking the response's status into account.
 *
 * <p>A handler or route lasts until its response ends, and counts by the status delivered to the client. An inner call
 * waits for the response only if an exception handler may render its exception as a 4xx. A fallback cannot wait, so the
 * exception handler is then asked for the status in advance.
 *
 * <p>The call is running, then possibly awaiting the response (its own outcome is set), then settled. The call's thread
 * and the {@link ResponseTracker} may race to settle it. There is no lock: the permit accepts only the first.
 */
public final class HttpSettlement implements Settlement {

    public enum Role {
        /** A call whose result is not the response, such as a service method. */
        INNER,
        /** A controller method or router function. It has responded once the response is committed. */
        HANDLER,
        /** A gateway route. It has responded when it returns, which is when the upstream's headers arrive. */
        ROUTE,
        /** The filters and the handler behind a rule by path. They have responded once the response is committed. */
        PATH
    }

    private final Permit permit;
    private final HttpRequestView request;
    private final @Nullable ResponseTracker response;
    private final Role role;
    private final UploadTracker.@Nullable Share upload;

    private volatile @Nullable Outcome callOutcome;

    /** Null unless the call's exception has an exception handler other than a catch-all. */
    private volatile @Nullable ExceptionStatusPredictor exceptionHandler;

    private HttpSettlement(Permit permit, HttpRequestView request, Role role) {
        this.permit = permit;
        this.request = request;
        this.role = role;
        this.response = request.response();
        this.upload = response == null || response.upload == null ? null : response.upload.fromNow();
    }

    public static Settlement start(Permit permit, RequestView request, Role role) {
        return request instanceof HttpRequestView http ? within(http, permit, role) : permit;
    }

    private static HttpSettlement within(HttpRequestView request, Permit permit, Role role) {
        HttpSettlement call = new HttpSettlement(permit, request, role);
        if (call.upload != null) {
            permit.excludeFromTime(call.upload::waited);
        }
        if (call.response != null && permit.holdsLimits()) {
            // A server may recycle the request once its response has ended.
            if (call.response.isOpen()) {
                call.response.setUser(request.principal());
            }
            if (role == Role.ROUTE || role == Role.PATH) {
                call.response.addLimits(new RequestLimits(permit.detachLimits(), request));
            }
        }
        if (call.isHandler() && call.response != null) {
            call.response.addHandler(call);
        }
        return call;
    }

    @Override
    public @Nullable FallbackCall returned(Outcome returned, Fallback fallback) {
        try {
            return fallback.ifHandled(settleOrAwait(returned, fallback));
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
            // A slow upload is not the backend's failure, but the fallback still runs, as for any timeout.
            permit.settle(new Outcome(null, null, returned.status(), true));
            return permit.isFailure(returned) ? permit.fallbackCallFor(returned) : null;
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
            exceptionHandler = request.exceptionStatusOf(exception);
        }
        if (!isResponseOpen() || (failure && fallback.ifHandled(permit.fallbackCallFor(outcome)) != null)) {
            return settleByPredictedStatus(outcome);
        }
        return (isHandler() ? !isFinal : exceptionHandler != null) ? awaitResponse(outcome) : permit.settle(outcome);
    }

    private @Nullable FallbackCall settleByPredictedStatus(Outcome outcome) {
        OptionalInt delivered = predictedStatus();
        if (delivered.isPresent()) {
            return settle(outcome, delivered.getAsInt(), delivered.getAsInt());
        }
        // If the exception handler's status is unknown, let that handler respond instead of the fallback.
        return isHandler() && exceptionHandler != null && isResponseOpen()
                ? awaitResponse(outcome)
                : permit.settle(outcome);
    }

    private @Nullable FallbackCall awaitResponse(Outcome outcome) {
        if (outcome.exception() != null) {
            permit.releaseHolds();
        } else if (role == Role.ROUTE) {
            permit.onResponse();
        }
        permit.stopClock();
        callOutcome = outcome;
        requireNonNull(response).await(this, isHandler());
        return null;
    }

    /** The call's exception, if the call is waiting to see how that is rendered. */
    @Nullable
    Throwable exception() {
        Outcome outcome = callOutcome;
        return outcome == null ? null : outcome.exception();
    }

    /** Whether the call has returned, but the first byte of its response has not been sent. */
    boolean isPreparingBody() {
        return callOutcome != null && permit.awaitsResponse();
    }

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
     * @param late an exception thrown after the call had returned, while its body was written
     * @param timed whether the time since the call returned counts as the call's, rather than a slow client's
     */
    void ended(@Nullable Outcome delivered, @Nullable Throwable late, boolean timed) {
        if (permit.isSettled()) {
            return;
        }
        Outcome outcome = callOutcome;
        if (outcome == null || outcome.exception() == null) {
            if (timed) {
                permit.stopClock();
            }
            Outcome broken = late == null ? null : blamingUpload(Outcomes.ofException(late));
            // A client that hangs up after a good status leaves that status in force. After a 5xx, blame the client.
            if (broken != null
                    && (broken.status() != Outcome.CLIENT_FAULT || (delivered != null && delivered.status() >= 500))) {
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
        // The exception handler fails if the client accepts none of its formats. Use the status it would have given.
        boolean unrendered =
                outcome.exception() != null && requireNonNull(response).failedToRender(outcome.exception());
        settle(outcome, unrendered ? predictedStatus().orElse(status) : status, status);
    }

    /** The call's exception will never be rendered, as when it was caught or retried, so it counts as thrown. */
    void caught() {
        ended(null, null, false);
    }

    /** The status {@code rendered} for an exception can excuse a failure, as a 404 does, but never creates one. */
    private @Nullable FallbackCall settle(Outcome outcome, int rendered, int delivered) {
        boolean excused = outcome.exception() != null
                && (isHandler() ? rendered >= 300 || exceptionHandler != null : rendered / 100 == 4)
                && permit.isFailure(outcome);
        return permit.settle(
                excused ? outcome.withStatus(rendered) : outcome,
                isHandler() ? outcome.withStatus(delivered) : outcome);
    }

    private OptionalInt predictedStatus() {
        ExceptionStatusPredictor known = exceptionHandler;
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
                ? new Outcome(null, outcome.exception(), Outcome.CLIENT_FAULT, true)
                : outcome;
    }
}
