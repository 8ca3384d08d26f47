package dev.sluice.pipeline;

import dev.sluice.CallRejectedException;
import org.jspecify.annotations.Nullable;

/** The call must not run. The fallback, if there is one, answers in its place. */
public record Refusal(
        CallRejectedException exception, @Nullable String fallback) implements Admission {}
