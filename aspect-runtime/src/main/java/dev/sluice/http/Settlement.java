package dev.sluice.http;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallTimeoutException;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import java.util.OptionalInt;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Settles one call's permit, at the right time and by the right status.
 *
 * <p>A call outside a request is settled when it returns. A handler or a route lasts until its response has ended, and
 * goes by the status that the client got. Any other call in a request waits for the response only if it threw something
 * that the application may render as the client's fault. A fallback cannot wait, so there the status is asked for.
 */
public final class Settlement {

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
    private final @Nullable WebCaller request;
    private final @Nullable OpenResponse response;
    private final Role role;
    private final boolean handler;
    private final Upload.@Nullable Share upload;

    /** How the call itself ended; null while it runs. */
    private volatile @Nullable Outcome own;

    /** Whether an exception handler is written for the call's exception, and is no catch-all. */
    private volatile boolean expected;

    private Settlement(Permit permit, @Nullable WebCaller request, Role role) {
        this.permit = permit;
        this.request = request;
        this.role = role;
        this.handler = role != Role.INNER;
        this.response = request == null ? null : request.response();
        this.upload = response == null || response.upload == null ? null : response.upload.fromNow();
    }

    public static Settlement start(Permit permit, Caller caller, Role role) {
        Settlement call = new Settlement(permit, caller instanceof WebCaller request ? request : null, role);
        if (call.upload != null) {
            permit.excludeFromTime(call.upload::waited);
        }
        if (call.handler && call.response != null) {
            call.response.addHandler(call);
        }
        return call;
    }

    /** The call has returned or thrown. Returns the failure if its fallback is to answer it. */
    public @Nullable Failure returned(Outcome returned, Predicate<Failure> canAnswer) {
        Outcome outcome = blamingUpload(returned);
        ExceptionHandling handling = handlingOf(outcome);
        boolean canWait = response != null && response.isOpen();
        boolean fallsBack = request != null && answerable(permit.failureOf(outcome), canAnswer) != null;
        expected = handling != null;
        if (handling != null && (fallsBack || !canWait)) {
            OptionalInt told = handling.status();
            if (told.isPresent()) {
                return answerable(settle(outcome, told.getAsInt()), canAnswer);
            }
            // An exception handler that does not show its status answers a handler's exception itself.
            fallsBack &= !handler;
        }
        if (response == null || !canWait || fallsBack || !(expected || (handler && !isFinal(outcome)))) {
            return answerable(permit.settle(outcome), canAnswer);
        }
        permit.stopClock();
        if (outcome.exception() != null) {
            permit.freeSlot();
        } else if (role == Role.ROUTE) {
            permit.answering();
        }
        own = outcome;
        response.await(this, handler);
        return null;
    }

    /** Whether it has returned, and has yet to send its first byte. */
    boolean isPreparingBody() {
        return own != null && permit.isSilent();
    }

    /** The response's status has been sent. */
    void committed(Outcome sent, @Nullable Throwable late) {
        Outcome told = requireNonNull(request).behind(sent);
        Outcome outcome = own;
        if (isFinal(told) || late != null || (outcome != null && outcome.exception() != null)) {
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

    /** The request has gone on to another failing call, so the application caught this one's exception. */
    void caught() {
        ended(null, null, false);
    }

    /** What the client is told can clear an exception of blame, but cannot add to it. */
    private @Nullable Failure settle(Outcome outcome, int told) {
        boolean clears = handler ? told >= 300 || expected : told / 100 == 4;
        boolean replaces = clears && outcome.exception() != null && permit.isFailure(outcome);
        return permit.settle(replaces ? outcome.withStatus(told) : outcome, handler ? told : outcome.status());
    }

    /** Nothing that follows an error status can change what it says. */
    private boolean isFinal(Outcome outcome) {
        return outcome.exception() == null
                ? outcome.status() >= 400 || permit.isFailure(outcome)
                : outcome.exception() instanceof CallTimeoutException;
    }

    private @Nullable ExceptionHandling handlingOf(Outcome outcome) {
        return request == null || outcome.exception() == null || isFinal(outcome) || !permit.isFailure(outcome)
                ? null
                : request.handlingOf(outcome.exception());
    }

    private Outcome blamingUpload(Outcome outcome) {
        if (upload == null) {
            return outcome;
        } else if (outcome.status() == GATEWAY_TIMEOUT && upload.tookMostOfTheTime()) {
            return new Outcome(null, null, GATEWAY_TIMEOUT, true);
        }
        return upload.failed() && outcome.status() >= 500
                ? new Outcome(null, outcome.exception(), ClientFaults.STATUS, true)
                : outcome;
    }

    private static @Nullable Failure answerable(@Nullable Failure failure, Predicate<Failure> canAnswer) {
        return failure != null && canAnswer.test(failure) ? failure : null;
    }
}
