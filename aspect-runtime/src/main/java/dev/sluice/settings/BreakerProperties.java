package dev.sluice.settings;

import org.jspecify.annotations.Nullable;

/**
 * A breaker's properties.
 *
 * @param consecutiveFailures Open after this many failures in a row, then probe with one call. Off by default.
 * @param failureRate Open when this percentage of the calls in the window failed. Defaults to 50.
 * @param window What rates are measured over: a number of calls, or a time such as 30s. Defaults to 100 calls.
 * @param minimumCalls Calls needed in the window before it can open. Defaults to 10, or the window if smaller.
 * @param openFor How long it stays open before it probes. Defaults to 10s.
 * @param halfOpenCalls Probes that decide whether it closes. Defaults to 5, or to 1 with consecutive-failures.
 * @param fallback What answers refusals and failures: a method's name, or forward:/path on a route.
 */
public record BreakerProperties(
        @Nullable String consecutiveFailures,
        @Nullable String failureRate,
        @Nullable String window,
        @Nullable String minimumCalls,
        @Nullable String openFor,
        @Nullable String halfOpenCalls,
        @Nullable String fallback) {}
