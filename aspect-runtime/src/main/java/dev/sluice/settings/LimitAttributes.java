package dev.sluice.settings;

import dev.sluice.annotation.Algorithm;
import dev.sluice.pipeline.Limit;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The settings of a limit. */
public final class LimitAttributes {

    public static final Attribute<String> NAME = new Attribute<>("name", Text::clean);
    public static final Attribute<Algorithm> ALGO = new Attribute<>("algo", text -> Text.choice(text, Algorithm.class));
    public static final Attribute<Rate> RATE = new Attribute<>("rate", Times::rate);
    public static final Attribute<Long> BURST = new Attribute<>("burst", text -> Text.whole(text, 1, Rate.MAX_COUNT));
    public static final Attribute<String> KEY = new Attribute<>("key", String::strip);
    public static final Attribute<String> COST = new Attribute<>("cost", String::strip);
    public static final Attribute<String> CONDITION = new Attribute<>("condition", String::strip);
    public static final Attribute<String> TIER = new Attribute<>("tier", String::strip);
    public static final Attribute<Duration> MAX_WAIT = new Attribute<>("max-wait", Times::durationOrZero);
    public static final Attribute<String> FALLBACK = new Attribute<>("fallback", Text::clean);
    public static final Attribute<String> REFUND_IF = new Attribute<>("refund-if", String::strip);
    public static final Attribute<Duration> BLOCK_FOR = new Attribute<>("block-for", Times::durationOrZero);
    public static final Attribute<ZoneId> ZONE = new Attribute<>("zone", Times::zone);
    public static final Attribute<Duration> WARM_UP = new Attribute<>("warm-up", Times::durationOrZero);
    public static final Attribute<Quota.OnStoreFailure> ON_STORE_FAILURE =
            new Attribute<>("on-store-failure", text -> Text.choice(text, Quota.OnStoreFailure.class));
    public static final Attribute<Boolean> ENABLED = new Attribute<>("enabled", Text::flag);
    public static final Attribute<Boolean> SHADOW = new Attribute<>("shadow", Text::flag);
    public static final Attribute<List<String>> ROUTES =
            new Attribute<>("routes", text -> Text.list(text, id -> id.toLowerCase(Locale.ROOT)));
    public static final Attribute<Limit.OnMissingKey> ON_MISSING_KEY =
            new Attribute<>("on-missing-key", text -> Text.choice(text, Limit.OnMissingKey.class));

    /** These belong to the name, so its uses must agree on them. The rest belong to each use. */
    public static final List<Attribute<?>> OF_NAME =
            List.of(ALGO, RATE, BURST, BLOCK_FOR, ZONE, WARM_UP, ON_STORE_FAILURE);

    public static final List<Attribute<?>> ALL = Stream.concat(
                    OF_NAME.stream(),
                    Stream.of(
                            NAME,
                            KEY,
                            COST,
                            CONDITION,
                            TIER,
                            MAX_WAIT,
                            FALLBACK,
                            REFUND_IF,
                            ENABLED,
                            SHADOW,
                            ROUTES,
                            ON_MISSING_KEY))
            .toList();

    private LimitAttributes() {}
}
