package dev.sluice.internal.engine.pipeline;

/** A call's failure, and the name of the fallback that should handle it. */
public record FallbackCall(Throwable exception, String fallback) {}
