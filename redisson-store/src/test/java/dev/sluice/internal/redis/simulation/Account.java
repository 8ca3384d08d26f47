package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.redis.simulation.History.Answer;
import dev.sluice.internal.redis.simulation.History.Ask;
import dev.sluice.internal.redis.simulation.History.Event;
import dev.sluice.internal.redis.simulation.History.Kind;
import dev.sluice.internal.redis.simulation.History.Outage;
import dev.sluice.internal.redis.simulation.History.Setting;
import dev.sluice.internal.redis.simulation.Rule.Numbers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The arithmetic of one key under one limit, from the promises in the docs alone. A charge is only known to lie between
 * two times, so it gives the least and the most that can be in use.
 */
final class Account {
    record Charge(long earliest, long latest, double permits, long period) {}

    final Rule rule;
    final String key;
    final List<Event> events;
    private final List<Setting> settings;
    private final List<Outage> outages;
    private final int instances;
    private final double slowest;
    private final double fastest;

    Account(Rule rule, String key, History history, int instances) {
        this.rule = rule;
        this.key = key;
        this.instances = instances;
        this.outages = history.outages;
        this.events = history.events.stream()
                .filter(event ->
                        event.asks.containsKey(rule) && ask(event).key().equals(key))
                .toList();
        String known =
                history.settings.stream().anyMatch(setting -> setting.key().equals(key) && setting.rule() == rule)
                        ? key
                        : Simulation.STRANGER;
        this.settings = history.settings.stream()
                .filter(setting -> setting.rule() == rule && setting.key().equals(known))
                .toList();
        var speeds = settings.stream()
                .flatMap(setting -> setting.numbers().stream())
                .mapToDouble(Numbers::speed)
                .summaryStatistics();
        this.slowest = speeds.getMin();
        this.fastest = speeds.getMax();
    }

    Ask ask(Event event) {
        return event.asks.get(rule);
    }

    Stream<Event> resets() {
        return events.stream().filter(event -> event.kind == Kind.RESET);
    }

    boolean isRefunded(Event event) {
        return event.answer == Answer.ADMITTED && ask(event).kept() == 0;
    }

    /** Whether it got back some or all of its permits. */
    boolean isLowered(Event event) {
        return event.answer == Answer.ADMITTED && ask(event).kept() < ask(event).cost();
    }

    /** What stays of an admitted event's charge. A cost above the reservation is an event of its own. */
    long kept(Event event) {
        return Math.min(ask(event).kept(), ask(event).cost());
    }

    /** Whether it is a sliding window that is ever large enough to merge neighbouring charges. */
    boolean merges() {
        return rule.algo.startsWith("sliding")
                && settings.stream()
                        .flatMap(setting -> setting.numbers().stream())
                        .anyMatch(numbers -> numbers.count() >= 100);
    }

    double slowest() {
        return slowest;
    }

    /** The least that a call with these numbers finds in use, if it is decided between the two times. */
    double least(List<Charge> charges, Numbers numbers, long from, long to) {
        if (!rule.isBucket()) {
            long period = numbers.period();
            return charges.stream()
                    .filter(charge -> charge.period == period
                            && (rule.algo.startsWith("sliding")
                                    ? charge.earliest + period > to
                                    : window(charge.earliest, period) == window(to, period)
                                            && window(from, period) == window(to, period)))
                    .mapToDouble(Charge::permits)
                    .sum();
        }
        double level = 0;
        long now = 0;
        for (Charge charge : charges.stream()
                .sorted(Comparator.comparingLong(Charge::earliest))
                .toList()) {
            level = drainFastest(level, now, charge.earliest, numbers) + charge.permits;
            now = charge.earliest;
        }
        return drainFastest(level, now, to, numbers);
    }

    /** The most that it finds in use at this time or later. */
    double most(List<Charge> charges, Numbers numbers, long at) {
        if (!rule.isBucket()) {
            long period = numbers.period();
            return charges.stream()
                    .filter(charge -> charge.period == period
                            && (rule.algo.startsWith("sliding")
                                    ? charge.latest + period + period / 100 >= at
                                    : window(charge.latest, period) >= window(at, period)))
                    .mapToDouble(Charge::permits)
                    .sum();
        }
        double level = 0;
        long now = 0;
        for (Charge charge : charges.stream()
                .sorted(Comparator.comparingLong(Charge::latest))
                .toList()) {
            long time = Math.min(charge.latest, at);
            level = Math.max(0, level - (time - now) * slowest) + charge.permits;
            now = time;
        }
        return Math.max(0, level - (at - now) * slowest);
    }

    long window(long time, long period) {
        return rule.window(key, time, period);
    }

    private double drainFastest(double level, long from, long to, Numbers own) {
        double left = level;
        for (int i = 0; i < settings.size() && left > 0; i++) {
            long end =
                    Math.min(to, i + 1 < settings.size() ? settings.get(i + 1).from() : Long.MAX_VALUE);
            long start = Math.max(from, settings.get(i).from());
            if (end > start) {
                List<Numbers> inForce = new ArrayList<>(settings.get(i).numbers());
                inForce.add(own);
                // A call that waits keeps the numbers that it came with.
                for (int j = i; j > 0 && start - settings.get(j).from() < Model.LONGEST_LINE; j--) {
                    inForce.addAll(settings.get(j - 1).numbers());
                }
                left = drainFastest(left, end - start + timeInOutages(start, end) * instances, inForce);
            }
        }
        return left;
    }

    /** What is above a burst drains at the rate that it was charged under. */
    private double drainFastest(double level, long time, List<Numbers> inForce) {
        double burst = inForce.stream().mapToLong(Numbers::count).min().orElseThrow();
        double speed = inForce.stream().mapToDouble(Numbers::speed).max().orElseThrow();
        double early = Math.min((double) time, Math.max(0, level - burst) / fastest);
        return Math.max(0, level - early * fastest - (time - early) * speed);
    }

    /** In an outage a bucket drains on each instance as well as in Redis. */
    private long timeInOutages(long from, long to) {
        return outages.stream()
                .mapToLong(outage -> Math.max(0, Math.min(to, outage.recovered()) - Math.max(from, outage.start())))
                .sum();
    }
}
