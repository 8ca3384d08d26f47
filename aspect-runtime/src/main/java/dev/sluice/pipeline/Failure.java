package dev.sluice.pipeline;

/** A failure that the breaker recorded, and the fallback that is to answer it. */
public record Failure(Throwable exception, String fallback) {}
