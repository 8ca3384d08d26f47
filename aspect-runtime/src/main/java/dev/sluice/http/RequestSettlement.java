package dev.sluice.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallTimeoutException;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import dev.sluice.pipeline.Settlement;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Settles the permit of a call in a request, at the right time and by the right status.
 *
 * <p>A handler or a route lasts until its response has ended, and
 * goes by the status that the client got. Any other call waits for the response only if it threw something
 * that the application may render as the client's fault. A fallback cannot wait, so there the status is asked for.
 */
public final class RequestSettlement implements Settlement {

    /** What a call is to the response. */
    public enum Role {
        /** Its result is not the response. */
        INNER,
        /** It has answered once the response is committed. */
        HANDLER,
        /** It has answered once the upstream's headers are there, which is when it returns. */
        ROUTE
    }

    private static final int GATEWAY_TIMEOUT = 504;

    private final Permit permit;
    private final WebCaller request;
    private final @Nullable OpenResponse response;
    private final Role role;
    private final boolean handler;
    private final Upload.@Nullable Share upload;

    /** How the call itself ended; null while it runs. */
    private volatile @Nullable Outcome own;

    /** Whether an exception handler is written for the call's exception, and is no catch-all. */
    private volatile boolean expected;

    private RequestSettlement(Permit permit, WebCaller request, Role role) {
        this.permit = permit;
        this.request = request;
        this.role = role;
        this.handler = role != Role.INNER;
        this.response = request.response();
        this.upload = response == null || response.upload == null ? null : response.upload.fromNow();
    }

    /** Outside a request there is nothing to wait for, and the permit settles itself. */
    public static Settlement start(Permit permit, Caller caller, Role role) {
        return caller instanceof WebCaller request ? within(request, permit, role) : permit;
    }

    private static RequestSettlement within(WebCaller request, Permit permit, Role role) {
        RequestSettlement call = new RequestSettlement(permit, request, role);
        if (call.upload != null) {
            permit.excludeFromTime(call.upload::waited);
        }
        if (call.handler && call.response != null) {
            call.response.addHandler(call);
        }
        return call;
    }

    @Override
    public @Nullable Failure returned(Outcome returned, Fallback fallback) {
        try {
            return answerable(settleOrAwait(returned, fallback), fallback);
        } catch (RuntimeException | Error e) {
            permit.cancel();
            throw e;
        }
    }

    private @Nullable Failure settleOrAwait(Outcome returned, Fallback fallback) {
        if (timedOutOnUpload(returned)) {
            // It is not counted, but a fallback answers it like any timeout.
            permit.settle(new Outcome(null, null, GATEWAY_TIMEOUT, true));
            return permit.failureOf(returned);
        }
        Outcome outcome = classified(blamingUpload(returned));
        ExceptionHandling handling = handlingOf(outcome);
        expected = handling != null;
        if (response == null || !response.isOpen() || answerable(permit.failureOf(outcome), fallback) != null) {
            return settleAhead(outcome, handling);
        }
        return (handler ? !isFinal(outcome) : expected) ? awaitResponse(outcome) : permit.settle(outcome);
    }

    /** Where the response cannot be awaited, the exception's handler is asked what it will be. */
    private @Nullable Failure settleAhead(Outcome outcome, @Nullable ExceptionHandling handling) {
        OptionalInt told = handling == null ? OptionalInt.empty() : handling.status();
        if (told.isPresent()) {
            return settle(outcome, told.getAsInt());
        }
        // One that does not show its status answers a handler's exception itself, in the fallback's place.
        return handler && expected && response != null && response.isOpen()
                ? awaitResponse(outcome)
                : permit.settle(outcome);
    }

    private @Nullable Failure awaitResponse(Outcome outcome) {
        if (outcome.exception() != null) {
            permit.freeSlot();
        } else if (role == Role.ROUTE) {
            permit.answering();
        }
        permit.stopClock();
        own = outcome;
        requireNonNull(response).await(this, handler);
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
        return own != null && permit.isSilent();
    }

    /** The response's status has been sent. */
    void committed(Outcome sent, @Nullable Throwable late) {
        Outcome told = request.behind(sent);
        if (isFinal(told) || told.exception() != null || late != null || exception() != null) {
            ended(told, late, true);
        } else {
            permit.answering();
        }
    }

    /**
     * @param told null if the client left before it got a status
     * @param late an exception that arose after the call had returned, as its body was written
     * @param timed whether the time since the call returned was the call's own, and not that of a slow reader
     */
    void ended(@Nullable Outcome told, @Nullable Throwable late, boolean timed) {
        Outcome outcome = own;
        if (outcome == null || outcome.exception() == null) {
            if (timed) {
                permit.stopClock();
            }
            Outcome broken = late == null ? null : blamingUpload(Outcomes.ofException(late));
            if (broken != null && broken.status() != ClientFaults.STATUS) {
                outcome = broken;
            } else if (told != null) {
                outcome = new Outcome(outcome == null ? null : outcome.result(), null, told.status(), told.refused());
            } else {
                permit.cancel();
                return;
            }
        }
        settle(outcome, told == null ? outcome.status() : told.status());
    }

    /** The request has gone on to another call, so this one's exception will not be rendered. */
    void caught() {
        ended(null, null, false);
    }

    /** What the client is told can clear an exception of blame, but cannot add to it. */
    private @Nullable Failure settle(Outcome outcome, int told) {
        boolean clears = handler ? told >= 300 || expected : told / 100 == 4;
        boolean replaces = clears && outcome.exception() != null && permit.isFailure(outcome);
        return permit.settle(replaces ? outcome.withStatus(told) : outcome, handler ? told : outcome.status());
    }

    /** Whether the rest of the response cannot change the verdict: an error status, or a timeout. */
    private boolean isFinal(Outcome outcome) {
        return outcome.exception() == null
                ? outcome.status() >= 400 || permit.isFailure(outcome)
                : outcome.exception() instanceof CallTimeoutException;
    }

    private @Nullable ExceptionHandling handlingOf(Outcome outcome) {
        return outcome.exception() == null || isFinal(outcome) || !permit.isFailure(outcome)
                ? null
                : request.handlingOf(outcome.exception());
    }

    private Outcome classified(Outcome outcome) {
        return response == null || outcome.exception() == null || isFinal(outcome) || !permit.isFailure(outcome)
                ? outcome
                : outcome.withStatus(
                        response.classifier.apply(outcome.exception()).orElse(outcome.status()));
    }

    private boolean timedOutOnUpload(Outcome outcome) {
        return upload != null && outcome.status() == GATEWAY_TIMEOUT && upload.tookMostOfTheTime();
    }

    private Outcome blamingUpload(Outcome outcome) {
        return upload != null && outcome.status() >= 500 && upload.failed()
                ? new Outcome(null, outcome.exception(), ClientFaults.STATUS, true)
                : outcome;
    }

    private static @Nullable Failure answerable(@Nullable Failure failure, Fallback fallback) {
        return failure != null && fallback.canAnswer(failure) ? failure : null;
    }
}
