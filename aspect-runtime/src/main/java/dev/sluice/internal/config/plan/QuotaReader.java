package dev.sluice.internal.config.plan;

import static dev.sluice.internal.config.settings.LimitProperties.ALGO;
import static dev.sluice.internal.config.settings.LimitProperties.BURST;
import static dev.sluice.internal.config.settings.LimitProperties.CONCURRENT;
import static dev.sluice.internal.config.settings.LimitProperties.RATE;
import static dev.sluice.internal.config.settings.LimitProperties.WARM_UP;
import static dev.sluice.internal.config.settings.LimitProperties.ZONE;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.store.Cycle;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** Reads the attributes that all uses of a limit share into a {@link Quota}. */
final class QuotaReader {

    private QuotaReader() {}

    /** @param dated the source of a {@code cycleStart} that one of the limit's uses has, if any */
    static Quota of(String name, SettingLayers layers, Optional<Source> dated, String location) {
        if (layers.sourceOf(RATE).isEmpty() && layers.sourceOf(CONCURRENT).isPresent()) {
            return onlyConcurrent(name, layers);
        }
        Source rated = layers.sourceOf(RATE)
                .orElseThrow(() -> new MisconfigurationException(
                        location,
                        "the limit " + name + " has no rate; write one such as \"100/1m\" here, in sluice.limits."
                                + name + ".rate or in sluice.defaults.limit.rate"));
        Algorithm algorithm =
                layers.get(ALGO).filter(algo -> algo != Algorithm.DEFAULT).orElseGet(() -> implied(layers, dated));
        Rate rate = rated.get(RATE).orElseThrow();
        Source cycled = dated.filter(source -> !source.isDefaults()).orElse(null);
        if (cycled != null && (algorithm != Algorithm.FIXED_WINDOW || rate.months() == 0)) {
            throw cycled.fault(
                    LimitProperties.CYCLE_START.name(),
                    "it is for a fixed window of months or years; set algo to fixed-window, with a rate such as 1000/month");
        }
        // A source that sets the rate, or chooses a window algorithm, discards the burst of any weaker source.
        SettingLayers relevant = layers.downTo(Quota.isBucket(algorithm) ? List.of(RATE) : List.of(RATE, ALGO));
        return of(
                        TextParser.canonical(name),
                        algorithm,
                        rate,
                        relevant.sourceOf(BURST).orElse(Source.NONE))
                .with(options(
                        layers,
                        algorithm,
                        rate,
                        dated.isPresent() && rate.months() > 0 ? Cycle.UNKNOWN : Cycle.CALENDAR));
    }

    private static Quota onlyConcurrent(String name, SettingLayers layers) {
        requireNone(layers, List.of(ALGO, BURST, WARM_UP, ZONE, LimitProperties.BLOCK_FOR, LimitProperties.NOTIFY_AT));
        return new Quota(TextParser.canonical(name), Algorithm.SLIDING_WINDOW, Rate.BOUNDLESS)
                .with(new QuotaOptions(ZoneOffset.UTC, 0, 0, onStoreFailure(layers))
                        .withConcurrent(layers.get(CONCURRENT).orElseThrow()));
    }

    /** Rejects the attributes that would do nothing on a limit without a rate. */
    static void requireNone(SettingLayers layers, List<Attribute<?>> needingRate) {
        for (Attribute<?> attribute : needingRate) {
            stated(layers, attribute).ifPresent(source -> {
                throw source.fault(
                        attribute.name(),
                        "it needs a rate, and the limit has only concurrent; add a rate, or remove this");
            });
        }
    }

    private static Quota.OnStoreFailure onStoreFailure(SettingLayers layers) {
        return layers.get(LimitProperties.ON_STORE_FAILURE).orElse(Quota.OnStoreFailure.LOCAL);
    }

    private static Algorithm implied(SettingLayers layers, Optional<Source> dated) {
        if (layers.sourceOf(BURST).isPresent() || stated(layers, WARM_UP).isPresent()) {
            return Algorithm.TOKEN_BUCKET;
        }
        return stated(layers, ZONE).isPresent()
                        || dated.filter(source -> !source.isDefaults()).isPresent()
                ? Algorithm.FIXED_WINDOW
                : Algorithm.SLIDING_WINDOW;
    }

    private static QuotaOptions options(SettingLayers layers, Algorithm algorithm, Rate rate, Cycle cycle) {
        SettingLayers relevant = layers.downTo(List.of(ALGO));
        Source warming = stated(relevant, WARM_UP).orElse(null);
        if (warming != null && algorithm != Algorithm.TOKEN_BUCKET) {
            throw warming.fault(WARM_UP.name(), "only a token bucket warms up; set algo to token-bucket");
        }
        Source zoned = stated(relevant, ZONE).orElse(null);
        if (zoned != null && (algorithm != Algorithm.FIXED_WINDOW || rate.period() % Micros.DAY != 0)) {
            throw zoned.fault(
                    ZONE.name(),
                    "it is for a fixed window of days or months; set algo to fixed-window, with a rate such as 1000/day");
        }
        return new QuotaOptions(
                layers.get(ZONE).orElse(ZoneOffset.UTC),
                layers.get(WARM_UP).map(Micros::of).orElse(0L),
                layers.get(LimitProperties.BLOCK_FOR).map(Micros::of).orElse(0L),
                onStoreFailure(layers),
                layers.get(CONCURRENT).orElse(QuotaOptions.ANY_NUMBER),
                cycle,
                layers.get(LimitProperties.NOTIFY_AT).orElse(List.of()),
                false);
    }

    /** Ignores sluice.defaults: a default zone or warm-up neither implies an algorithm nor conflicts with one. */
    private static Optional<Source> stated(SettingLayers layers, Attribute<?> attribute) {
        return layers.sourceOf(attribute).filter(source -> !source.isDefaults());
    }

    /** @param bursting the source to take the burst from; if it sets none, the algorithm's default applies */
    static Quota of(String id, Algorithm algorithm, Rate rate, Source bursting) {
        if (bursting.sets(BURST) && !Quota.isBucket(algorithm)) {
            throw bursting.fault("burst", "a window has no burst; remove it, or set algo to token-bucket");
        }
        return bursting.read(
                        "burst",
                        text -> new Quota(id, algorithm, rate, BURST.reader().apply(text)))
                .orElseGet(() -> new Quota(id, algorithm, rate));
    }
}
