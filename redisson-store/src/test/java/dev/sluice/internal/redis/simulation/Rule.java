package dev.sluice.internal.redis.simulation;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** One randomly drawn limit, and what the docs say its numbers are for a call. Times are in microseconds. */
final class Rule {
    static final long SECOND = 1_000_000;

    record Numbers(long count, long period) {
        double speed() {
            return (double) count / period;
        }

        @Override
        public String toString() {
            return count + "/" + period / SECOND + "s";
        }
    }

    final String name;
    final String algo;
    final boolean keyed;
    final boolean costs;
    final boolean tiered;
    final boolean refunds;
    final boolean shadow;
    final long maxWait;
    final long blockFor;
    final String onFailure;
    Numbers plain;
    Numbers limitOverride;
    final Map<String, Numbers> keyOverrides = new TreeMap<>();

    Rule(String name, Random random) {
        this.name = name;
        algo = pick(random, "sliding-window", "token-bucket", "fixed-window", "leaky-bucket");
        keyed = random.nextInt(3) > 0;
        costs = random.nextInt(3) == 0;
        tiered = keyed && random.nextBoolean();
        refunds = random.nextInt(4) == 0;
        shadow = random.nextInt(8) == 0;
        maxWait = pick(random, 0L, 0L, 0L, SECOND / 2, 2 * SECOND);
        blockFor = keyed ? pick(random, 0L, 0L, 0L, 5 * SECOND, 3600 * SECOND) : 0;
        onFailure = pick(random, "local", "local", "local", "local", "allow", "deny");
        long period = SECOND * (isLeaky() ? pick(random, 1, 2) : pick(random, 1, 3, 10, 3600, 3600));
        plain = new Numbers(
                (3 + random.nextInt(10)) * (keyed ? 1L : 2L) * (period > 10 * SECOND ? pick(random, 2, 6, 12) : 1),
                period);
    }

    @SafeVarargs
    static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    boolean isLeaky() {
        return algo.equals("leaky-bucket");
    }

    boolean isBucket() {
        return algo.endsWith("bucket");
    }

    String key(String user) {
        return keyed ? user : "";
    }

    Numbers numbers(String user, boolean vip) {
        Numbers tier = new Numbers(4 * plain.count, plain.period);
        if (keyOverrides.containsKey(key(user))) {
            return keyOverrides.get(key(user));
        }
        if (!vip || !tiered) {
            return limitOverride != null ? limitOverride : plain;
        }
        boolean brake = limitOverride != null
                && (limitOverride.speed() < plain.speed()
                        || (limitOverride.speed() == plain.speed() && limitOverride.count < plain.count));
        return brake ? limitOverride : tier;
    }

    Map<String, String> properties() {
        Map<String, String> own = new TreeMap<>(
                Map.of("algo", algo, "rate", plain.toString(), "shadow", "" + shadow, "on-store-failure", onFailure));
        BiConsumer<Boolean, Map<String, String>> when = (on, more) -> own.putAll(on ? more : Map.of());
        when.accept(keyed, Map.of("key", "#user"));
        when.accept(costs, Map.of("cost", "#cost"));
        when.accept(isBucket(), Map.of("burst", "" + plain.count));
        when.accept(
                tiered,
                Map.of("tier", "#tier", "tiers.vip.rate", new Numbers(4 * plain.count, plain.period).toString()));
        when.accept(tiered && isBucket(), Map.of("tiers.vip.burst", "" + 4 * plain.count));
        when.accept(refunds, Map.of("refund-if", "status == 304"));
        when.accept(maxWait > 0, Map.of("max-wait", maxWait / 1000 + "ms"));
        when.accept(blockFor > 0, Map.of("block-for", blockFor / SECOND + "s"));
        return own;
    }
}
