package dev.sluice.internal.engine;

import org.jspecify.annotations.Nullable;

/** Something that an admitted call holds: a breaker's permission, a bulkhead slot, or a refundable charge. */
public interface Hold {

    /** The call began its response, {@code nanos} after it started. A stream may then go on for hours. */
    default void onResponse(long nanos) {}

    /**
     * Called once, when it is known how the call ended.
     *
     * @param outcome null if the call was cancelled
     * @param cause null unless the call failed
     * @param nanos the call's duration; 0 if the call has no breaker
     */
    void settle(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos);

    /** Called once, when the call is no longer in flight, which can be before or after {@link #settle}. */
    default void release() {}
}
