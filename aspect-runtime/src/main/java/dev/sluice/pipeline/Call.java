package dev.sluice.pipeline;

import org.jspecify.annotations.Nullable;

/** All that the pipeline sees of a call. */
@SuppressWarnings("ArrayRecordComponent") // Calls are never compared, and a list around the array costs time.
public record Call(@Nullable Object[] arguments, Caller caller) {}
