package dev.sluice.internal.redis.simulation;

import java.time.LocalDate;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** One randomly drawn limit, and what the docs say its numbers are for a call. Times are in microseconds. */
final class Rule {
    static final long SECOND = 1_000_000;

    static final long DAY = 86_400 * SECOND;
    static final long MONTH = 30 * DAY;

    /** The 5th of January begins this long into a simulation, in {@link #ZONE}. */
    private static final long MIDNIGHT = 10 * SECOND;

    private static final String ZONE = "+11:59:50";

    record Numbers(long count, long period) {
        double speed() {
            return (double) count / period;
        }

        @Override
        public String toString() {
            return count + (period == MONTH ? "/month" : "/" + period / SECOND + "s");
        }
    }

    final String name;
    final String algo;
    final boolean keyed;
    final boolean costs;
    final boolean tiered;
    final boolean refunds;
    final boolean corrects;
    final boolean shadow;

    /** False if it has only {@code concurrent}. Its numbers are then too large to matter. */
    final boolean rated;

    final boolean billed;

    /** This and the next are 0 for none. */
    final int concurrent;

    final int notifyAt;
    final long maxWait;
    final long blockFor;
    final String onFailure;
    Numbers plain;
    Numbers limitOverride;
    final Map<String, Numbers> keyOverrides = new TreeMap<>();

    Rule(String name, Random random) {
        this.name = name;
        concurrent = pick(random, 0, 0, 0, 0, 0, 0, 1, 2, 5);
        rated = concurrent == 0 || random.nextInt(3) > 0;
        algo = rated
                ? pick(random, "sliding-window", "token-bucket", "fixed-window", "fixed-window", "leaky-bucket")
                : "sliding-window";
        keyed = random.nextInt(3) > 0;
        billed = isFixed() && keyed && random.nextBoolean();
        costs = rated && random.nextInt(3) == 0;
        tiered = keyed && random.nextBoolean();
        refunds = rated && random.nextInt(4) == 0;
        corrects = rated && random.nextInt(4) == 0;
        shadow = random.nextInt(8) == 0;
        notifyAt = rated && !shadow && random.nextInt(isFixed() ? 2 : 5) == 0 ? pick(random, 50, 80, 100) : 0;
        maxWait = pick(random, 0L, 0L, 0L, SECOND / 2, 2 * SECOND);
        blockFor = keyed && rated ? pick(random, 0L, 0L, 0L, 5 * SECOND, 3600 * SECOND) : 0;
        onFailure = pick(random, "local", "local", "local", "local", "allow", "deny");
        long period = billed ? MONTH : SECOND * (isLeaky() ? pick(random, 1, 2) : pick(random, 1, 3, 10, 3600, 3600));
        long count = (3 + random.nextInt(10)) * (keyed ? 1L : 2L) * (period > 10 * SECOND ? pick(random, 2, 6, 12) : 1);
        plain = new Numbers(rated ? count : Integer.MAX_VALUE, period);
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

    boolean isFixed() {
        return algo.equals("fixed-window");
    }

    /** Whether a call can get back permits that it was charged. */
    boolean givesBack() {
        return refunds || corrects;
    }

    /** Some users' plans renew during a simulation, and the others' two weeks later. */
    static LocalDate billingDate(String user) {
        return LocalDate.of(2025, 3, user.equals("flooder") || user.equals("ann") ? 5 : 20);
    }

    /** A number for the fixed window that has this time. December and January both have 31 days. */
    long window(String key, long time, long period) {
        return billed
                ? Math.floorDiv(time - MIDNIGHT - (billingDate(key).getDayOfMonth() - 5) * DAY, 31 * DAY)
                : (Simulation.EPOCH + time) / period;
    }

    int slots(boolean vip) {
        return vip && tiered ? 2 * concurrent : concurrent;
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

    /** @param byPath whether it also has paths, and so reads headers in place of the method's arguments */
    Map<String, String> properties(boolean byPath) {
        UnaryOperator<String> input = value -> byPath ? "header['" + value + "']" : "#" + value;
        Map<String, String> own = new TreeMap<>(Map.of("shadow", "" + shadow, "on-store-failure", onFailure));
        BiConsumer<Boolean, Map<String, String>> when = (on, more) -> own.putAll(on ? more : Map.of());
        when.accept(byPath, Map.of("paths", "/api/**"));
        when.accept(rated, Map.of("algo", algo, "rate", plain.toString()));
        when.accept(keyed, Map.of("key", input.apply("user")));
        when.accept(costs, Map.of("cost", input.apply("cost")));
        when.accept(corrects, Map.of("actual-cost", input.apply("actual")));
        when.accept(billed, Map.of("cycle-start", input.apply("date"), "zone", ZONE));
        when.accept(notifyAt > 0, Map.of("notify-at", notifyAt + "%"));
        when.accept(concurrent > 0, Map.of("concurrent", "" + concurrent));
        when.accept(isBucket(), Map.of("burst", "" + plain.count));
        when.accept(tiered, Map.of("tier", input.apply("tier")));
        when.accept(tiered && concurrent > 0, Map.of("tiers.vip.concurrent", "" + slots(true)));
        when.accept(tiered && rated, Map.of("tiers.vip.rate", new Numbers(4 * plain.count, plain.period).toString()));
        when.accept(tiered && isBucket(), Map.of("tiers.vip.burst", "" + 4 * plain.count));
        when.accept(refunds, Map.of("refund-if", "status == 304"));
        when.accept(maxWait > 0, Map.of("max-wait", maxWait / 1000 + "ms"));
        when.accept(blockFor > 0, Map.of("block-for", blockFor / SECOND + "s"));
        return own;
    }
}
