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
import java.util.Optional;

/** Reads the numbers of a limit. */
final class Quotas {

    private Quotas() {}

    static Quota of(String name, Layers layers, String place) {
        Source rated = layers.sourceOf(RATE)
                .orElseThrow(() -> new MisconfigurationException(
                        place,
                        "the limit " + name + " has no rate; write one such as \"100/1m\" here, in sluice.limits."
                                + name + ".rate or in sluice.defaults.limit.rate"));
        Optional<Source> bursting = layers.downTo(List.of(RATE)).sourceOf(BURST);
        Algorithm algorithm = layers.get(ALGO)
                .filter(algo -> algo != Algorithm.DEFAULT)
                .orElse(layers.sourceOf(BURST).isPresent() ? Algorithm.TOKEN_BUCKET : Algorithm.SLIDING_WINDOW);
        Rate rate = rated.get(RATE).orElseThrow();
        String id = Text.canonical(name);
        if (bursting.isEmpty()) {
            return new Quota(id, algorithm, rate);
        }
        if (algorithm != Algorithm.TOKEN_BUCKET && algorithm != Algorithm.LEAKY_BUCKET) {
            // A stronger source that chose a window has replaced the bucket, burst and all.
            if (layers.downTo(List.of(ALGO)).sourceOf(BURST).isEmpty()) {
                return new Quota(id, algorithm, rate);
            }
            throw bursting.get().fault("burst", "a window has no burst; remove it, or set algo to token-bucket");
        }
        return bursting.get()
                .read(
                        "burst",
                        text -> new Quota(id, algorithm, rate, BURST.reader().apply(text)))
                .orElseThrow();
    }
}
