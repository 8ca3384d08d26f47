package dev.sluice.plan;

import static dev.sluice.settings.LimitAttributes.ALGO;
import static dev.sluice.settings.LimitAttributes.BURST;
import static dev.sluice.settings.LimitAttributes.RATE;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.Layers;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import java.util.List;

/** Reads the numbers of a limit. */
final class Quotas {

    private Quotas() {}

    static Quota of(String name, Layers layers, String place) {
        Source rated = layers.sourceOf(RATE)
                .orElseThrow(() -> new MisconfigurationException(
                        place,
                        "the limit " + name + " has no rate; write one such as \"100/1m\" here, in sluice.limits."
                                + name + ".rate or in sluice.defaults.limit.rate"));
        Algorithm algorithm = layers.get(ALGO)
                .filter(algo -> algo != Algorithm.DEFAULT)
                .orElse(layers.sourceOf(BURST).isPresent() ? Algorithm.TOKEN_BUCKET : Algorithm.SLIDING_WINDOW);
        // A source that sets the rate, or chooses a window, discards a weaker one's burst.
        Layers relevant = layers.downTo(isBucket(algorithm) ? List.of(RATE) : List.of(RATE, ALGO));
        return of(
                Text.canonical(name),
                algorithm,
                rated.get(RATE).orElseThrow(),
                relevant.sourceOf(BURST).orElse(Source.NONE));
    }

    /** @param bursting the source of its burst, if that sets one */
    static Quota of(String id, Algorithm algorithm, Rate rate, Source bursting) {
        if (bursting.sets(BURST) && !isBucket(algorithm)) {
            throw bursting.fault("burst", "a window has no burst; remove it, or set algo to token-bucket");
        }
        return bursting.read(
                        "burst",
                        text -> new Quota(id, algorithm, rate, BURST.reader().apply(text)))
                .orElseGet(() -> new Quota(id, algorithm, rate));
    }

    private static boolean isBucket(Algorithm algorithm) {
        return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
    }
}
