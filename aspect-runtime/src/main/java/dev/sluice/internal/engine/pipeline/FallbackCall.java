package dev.sluice.internal.engine.pipeline;

/** A failure that the breaker recorded, and the fallback that is to answer it. */
public record FallbackCall(Throwable exception, String fallback) {}
