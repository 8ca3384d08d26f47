package dev.sluice.internal.config.settings;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a limit. Each has a component, which Spring binds and IDEs complete, and a parsing constant.
 *
 * @param algo How calls are counted: sliding-window, token-bucket, fixed-window or leaky-bucket. Defaults to the
 *     sliding window; to the token bucket if burst or warm-up is set; otherwise to the fixed window if zone is set.
 * @param rate Count per period, such as 100/1m or 10/s.
 * @param burst A token bucket's capacity (default: the rate's count), or the calls a leaky bucket holds (default: one
 *     second's worth).
 * @param concurrent The most calls of one key that may be in progress at once, on all instances. No cap by default.
 * @param key SpEL for the key that a call is counted under, such as "user ?: ip". Defaults to one quota for all calls.
 * @param cost SpEL for the permits that a call takes. Defaults to 1.
 * @param condition SpEL for whether the limit applies to a call. Defaults to always.
 * @param tier SpEL for the name of one of the tiers, a rate, or "unlimited".
 * @param tiers Other rates, by the name that the tier expression gives.
 * @param maxWait How long a call may wait for a permit. By default only a leaky bucket's calls wait, for their turn.
 * @param fallback Handles a refused call: a method's name, or forward:/path on a route.
 * @param refundIf SpEL over status, #result and #exception for whether the permit is given back. Defaults to never.
 * @param actualCost SpEL for what a call really cost, once it has ended. The cost is then a reservation.
 * @param blockFor How long a key that used up its quota stays refused. Off by default.
 * @param zone The time zone in which a fixed window's days and months begin. Defaults to UTC.
 * @param cycleStart SpEL for the customer's billing date, on which a fixed window of months or years renews.
 * @param notifyAt Percentages of a key's quota at which SluiceListener.onThreshold is called, such as 80%.
 * @param warmUp How long an idle token bucket takes to climb from a third of its rate to all of it. Off by default.
 * @param enabled Whether the limit applies at all.
 * @param shadow Whether the limit only counts and reports, and refuses nothing.
 * @param routes Ids of the gateway routes that the limit applies to. Use * as a wildcard.
 * @param paths Patterns of the request paths that the limit applies to, such as /api/**. Start one with ! to exclude it.
 * @param methods The HTTP methods to which paths applies. Defaults to all.
 * @param stage Whether paths applies before-security or after-security. Defaults to before-security, unless its
 *     expressions read the user.
 * @param onStoreFailure What to do while Redis is unavailable: local (each instance enforces its share), allow or deny.
 * @param onMissingKey What to do with a call without a key: shared (all such calls share one quota), deny or skip.
 */
public record LimitProperties(
        @Nullable String algo,
        @Nullable String rate,
        @Nullable String burst,
        @Nullable String concurrent,
        @Nullable String key,
        @Nullable String cost,
        @Nullable String condition,
        @Nullable String tier,
        @Nullable Map<String, Tier> tiers,
        @Nullable String maxWait,
        @Nullable String fallback,
        @Nullable String refundIf,
        @Nullable String actualCost,
        @Nullable String blockFor,
        @Nullable String zone,
        @Nullable String cycleStart,
        @Nullable List<String> notifyAt,
        @Nullable String warmUp,
        @Nullable String enabled,
        @Nullable String shadow,
        @Nullable List<String> routes,
        @Nullable List<String> paths,
        @Nullable List<String> methods,
        @Nullable String stage,
        @Nullable String onStoreFailure,
        @Nullable String onMissingKey) {

    public static final Attributes ATTRIBUTES = new Attributes();

    public static final Attribute<Algorithm> ALGO =
            ATTRIBUTES.shared("algo", text -> TextParser.choice(text, Algorithm.class));
    public static final Attribute<Rate> RATE = ATTRIBUTES.shared("rate", TimeParser::rate);
    public static final Attribute<Long> BURST =
            ATTRIBUTES.shared("burst", text -> TextParser.whole(text, 1, Rate.MAX_COUNT));
    public static final Attribute<Integer> CONCURRENT = ATTRIBUTES.shared(
            "concurrent",
            text -> TextParser.isUnlimited(text)
                    ? QuotaOptions.ANY_NUMBER
                    : (int) TextParser.whole(text, 0, 1_000_000));
    public static final Attribute<Duration> BLOCK_FOR = ATTRIBUTES.shared("block-for", TimeParser::durationOrZero);
    public static final Attribute<ZoneId> ZONE = ATTRIBUTES.shared("zone", TimeParser::zone);
    public static final Attribute<Duration> WARM_UP = ATTRIBUTES.shared("warm-up", TimeParser::durationOrZero);
    public static final Attribute<Quota.OnStoreFailure> ON_STORE_FAILURE =
            ATTRIBUTES.shared("on-store-failure", text -> TextParser.choice(text, Quota.OnStoreFailure.class));

    public static final Attribute<List<Integer>> NOTIFY_AT =
            ATTRIBUTES.shared("notify-at", TextParser::wholePercentages);
    public static final Attribute<String> KEY = ATTRIBUTES.expression("key");
    public static final Attribute<String> COST = ATTRIBUTES.expression("cost");
    public static final Attribute<String> CONDITION = ATTRIBUTES.expression("condition");
    public static final Attribute<String> TIER = ATTRIBUTES.expression("tier");
    public static final Attribute<Duration> MAX_WAIT = ATTRIBUTES.perUse("max-wait", TimeParser::durationOrZero);
    public static final Attribute<String> REFUND_IF = ATTRIBUTES.expression("refund-if");
    public static final Attribute<String> ACTUAL_COST = ATTRIBUTES.expression("actual-cost");
    public static final Attribute<String> CYCLE_START = ATTRIBUTES.expression("cycle-start");
    public static final Attribute<Boolean> SHADOW = ATTRIBUTES.perUse("shadow", TextParser::flag);
    public static final Attribute<Limit.OnMissingKey> ON_MISSING_KEY =
            ATTRIBUTES.perUse("on-missing-key", text -> TextParser.choice(text, Limit.OnMissingKey.class));

    /**
     * One tier of a limit.
     *
     * @param rate Count per period, or "unlimited". Defaults to the limit's.
     * @param burst A bucket's capacity for this tier. Defaults as for a limit.
     * @param concurrent The most calls in progress, or "unlimited". Defaults to the limit's, unless rate is unlimited.
     */
    public record Tier(
            @Nullable String rate,
            @Nullable String burst,
            @Nullable String concurrent) {}
}
