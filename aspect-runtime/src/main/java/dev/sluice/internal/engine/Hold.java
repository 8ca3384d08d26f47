package dev.sluice.internal.engine;

import org.jspecify.annotations.Nullable;

/** Something that an admitted call holds: a breaker's permission, a slot under a cap, or a refundable charge. */
public interface Hold {

    /** The call has begun its response, so many nanoseconds after it started. A stream may go on for hours. */
    default void onResponse(long nanos) {}

    /**
     * Called once, when it is known how the call ended.
     *
     * @param outcome null if the call was cancelled
     * @param cause null unless the call failed
     * @param nanos how long it took; 0 if it has no breaker
     */
    void settle(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos);

    /** Called once, when the call is no longer in flight. That can be before or after it is settled. */
    default void release() {}
}
