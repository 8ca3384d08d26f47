package dev.sluice.settings;

import java.util.List;
import java.util.Map;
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
 * @param cost SpEL for the permits that a call takes. Defaults to 1.
 * @param condition SpEL for whether the limit applies to a call. Defaults to always.
 * @param tier SpEL for the name of one of the tiers, a rate, or "unlimited".
 * @param tiers Other rates, by the name that the tier expression gives.
 * @param maxWait How long a call may wait for a permit. By default only a leaky bucket's calls wait, for their turn.
 * @param fallback What answers a refused call: a method's name, or forward:/path on a route.
 * @param refundIf SpEL over status, #result and #exception for whether the permit is given back. Defaults to never.
 * @param blockFor How long a key that used up its quota stays refused. Off by default.
 * @param zone Where a fixed window's days and months begin. Defaults to UTC.
 * @param warmUp How long an idle token bucket takes to climb from a third of its rate to all of it. Off by default.
 * @param enabled Whether the limit applies at all.
 * @param shadow Whether it only counts and reports, and refuses nothing.
 * @param routes Ids of the gateway routes that it applies to, in which * matches anything.
 * @param onStoreFailure What decides while Redis is away: local (each instance enforces its share), allow or deny.
 * @param onMissingKey What becomes of a call without a key: shared (such calls share a quota), deny or skip.
 */
public record LimitProperties(
        @Nullable String algo,
        @Nullable String rate,
        @Nullable String burst,
        @Nullable String key,
        @Nullable String cost,
        @Nullable String condition,
        @Nullable String tier,
        @Nullable Map<String, Tier> tiers,
        @Nullable String maxWait,
        @Nullable String fallback,
        @Nullable String refundIf,
        @Nullable String blockFor,
        @Nullable String zone,
        @Nullable String warmUp,
        @Nullable String enabled,
        @Nullable String shadow,
        @Nullable List<String> routes,
        @Nullable String onStoreFailure,
        @Nullable String onMissingKey) {

    /**
     * One tier of a limit.
     *
     * @param rate Count per period, or "unlimited". Defaults to the limit's.
     * @param burst A bucket's capacity for this tier. Defaults as for a limit.
     */
    public record Tier(@Nullable String rate, @Nullable String burst) {}
}
