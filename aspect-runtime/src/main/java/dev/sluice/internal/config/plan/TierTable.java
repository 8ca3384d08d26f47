package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.engine.pipeline.Tiers;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A limit's quotas: the plain one (no tier), the named tiers, and rates that a tier expression returns as text. */
public final class TierTable implements Tiers {

    private static final String UNLIMITED = "unlimited";

    private final Optional<Quota> plain;
    private final RateOverrides overrides;
    private final Map<String, Optional<Quota>> named = new HashMap<>();

    /** Bounded, since a tier's text can come from a request. */
    private final Cache<String, Optional<Quota>> byText =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(1000).build();

    TierTable(Quota plain, Map<String, Source> tiers, RateOverrides overrides) {
        this.overrides = overrides;
        this.plain = Optional.of(plain);
        named.put(UNLIMITED, Optional.empty());
        tiers.forEach((name, source) -> named.put(TextParser.canonical(name), tier(plain, source)));
    }

    private static Optional<Quota> tier(Quota plain, Source source) {
        Optional<Integer> concurrent = source.get(LimitProperties.CONCURRENT);
        if (source.read("rate", TextParser::isUnlimited).orElse(false)) {
            return concurrent.map(calls -> new Quota(plain.name(), Algorithm.SLIDING_WINDOW, Rate.BOUNDLESS)
                    .with(withoutRate(plain.options()).withConcurrent(calls)));
        }
        Quota numbers = source.sets(LimitProperties.RATE) || source.sets(LimitProperties.BURST)
                ? QuotaReader.of(
                        plain.name(),
                        plain.algorithm(),
                        source.get(LimitProperties.RATE).orElse(plain.rate()),
                        source)
                : plain;
        return Optional.of(
                numbers.with(concurrent.map(plain.options()::withConcurrent).orElse(plain.options())));
    }

    private static QuotaOptions withoutRate(QuotaOptions options) {
        return new QuotaOptions(options.zone(), 0, 0, options.onStoreFailure());
    }

    @Override
    public Quota plain() {
        return plain.orElseThrow();
    }

    /** Whether the limit, or one of its tiers, has {@code concurrent}. */
    boolean hasSlots() {
        return Stream.concat(plain.stream(), named.values().stream().flatMap(Optional::stream))
                .anyMatch(quota -> quota.slots() != null);
    }

    @Override
    public Optional<Quota> of(@Nullable String tier, String key) {
        Optional<Quota> planned =
                tier == null || tier.length() > 100 ? plain : requireNonNull(byText.get(tier, this::read));
        return overrides.apply(plain(), planned, key);
    }

    @Override
    public List<Quota> all() {
        Stream<Quota> planned =
                Stream.concat(plain.stream(), named.values().stream().flatMap(Optional::stream));
        return Stream.concat(planned, overrides.periods().of(plain().name()).map(this::quota))
                .filter(Quota::hasRate)
                .toList();
    }

    /** The new rate of each named tier that a whole-limit override changes. */
    public Map<String, Rate> changedBy(RateOverrides.RateOverride override) {
        Map<String, Rate> changed = new TreeMap<>();
        named.forEach((name, tier) -> override.forTier(tier, plain())
                .filter(quota -> !Optional.of(quota).equals(tier))
                .ifPresent(quota -> changed.put(name, quota.rate())));
        return changed;
    }

    private Quota quota(Rate rate) {
        return new Quota(plain().name(), plain().algorithm(), rate)
                .with(plain().options().withTiers());
    }

    private Optional<Quota> read(String tier) {
        Optional<Quota> known = named.get(TextParser.canonical(tier));
        if (known != null || !TimeParser.looksLikeRate(tier)) {
            return requireNonNullElse(known, plain);
        }
        try {
            Quota quota = quota(TimeParser.rate(tier));
            if (!quota.storageName().equals(plain().storageName())) {
                overrides.periods().note(quota.name(), quota.rate());
            }
            return Optional.of(quota);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The tier of a call to " + plain().name() + " is a faulty rate: " + e.getMessage(), e);
        }
    }
}
