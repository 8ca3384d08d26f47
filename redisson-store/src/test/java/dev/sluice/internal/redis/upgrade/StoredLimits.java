package dev.sluice.internal.redis.upgrade;

import dev.sluice.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The settings under which {@code stored.tsv} was written. */
final class StoredLimits {

    /** Each is there twice: by this name, and with a block as {@code <name>-blocking}. */
    static final Map<String, String> KINDS = Map.of(
            "token", "algo=token-bucket rate=30/30h tiers.vip.rate=300/30h",
            "warming", "algo=token-bucket rate=30/30h warm-up=4h",
            "leaky", "algo=leaky-bucket rate=30/30h burst=30 max-wait=0s",
            "sliding", "algo=sliding-window rate=30/30h tiers.vip.rate=300/1w",
            "fixed", "algo=fixed-window rate=30/6h",
            "day", "algo=fixed-window rate=30/day zone=Europe/Berlin",
            "week", "algo=fixed-window rate=30/1w",
            "month", "algo=fixed-window rate=30/month",
            "year", "algo=fixed-window rate=30/1y");

    private static final Map<String, String> OVERRIDDEN = Map.of(
            "orders", "algo=token-bucket rate=30/30h",
            "yearly-fixed", "algo=fixed-window rate=10/1y",
            "yearly-sliding", "algo=sliding-window rate=10/1y");

    private StoredLimits() {}

    static String[] properties() {
        List<String> all = new ArrayList<>();
        KINDS.forEach((name, settings) -> {
            add(all, name, settings);
            add(all, name + "-blocking", settings + " block-for=400d");
        });
        OVERRIDDEN.forEach((name, settings) -> add(all, name, settings));
        all.addAll(List.of("sluice.breakers.voted.shared=true", "sluice.breakers.voted.quorum=1"));
        return all.toArray(String[]::new);
    }

    private static void add(List<String> all, String limit, String settings) {
        for (String setting : settings.split(" ", -1)) {
            all.add("sluice.limits." + limit + "." + setting);
        }
    }

    /** The figures that the released code gave too. */
    static Decision withoutUsage(Decision decision) {
        return new Decision(decision.allowed(), decision.remaining(), decision.retryAfter());
    }
}
