package dev.sluice.internal.store;

/** Whether a call takes one of its quota's {@linkplain Quota#slots slots}. */
public enum SlotUse {
    NONE,
    TAKE,
    /** If no slot is free, the {@link SlotRetryStore} asks again before the call is refused. */
    TAKE_WITH_RETRIES
}
