package dev.sluice.settings;

import org.jspecify.annotations.Nullable;

/**
 * A limit's properties.
 *
 * @param algo How calls are counted: sliding-window, token-bucket, fixed-window or leaky-bucket. Defaults to the
 *     sliding window, or to the token bucket if a burst is given.
 * @param rate Count per period, such as 100/1m or 10/s.
 * @param burst A token bucket's capacity (default: the rate's count), or the calls a leaky bucket holds (default: one
 *     second's worth).
 * @param key SpEL for whose quota a call uses, such as "user ?: ip". Defaults to one quota for all.
 */
public record LimitProperties(
        @Nullable String algo,
        @Nullable String rate,
        @Nullable String burst,
        @Nullable String key) {}
