package dev.sluice.pipeline;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param status the HTTP status that stands for it
 * @param refused whether it is a refusal by Sluice further in, here or in a service upstream
 */
public record Outcome(@Nullable Object result, @Nullable Throwable exception, int status, boolean refused) {}
