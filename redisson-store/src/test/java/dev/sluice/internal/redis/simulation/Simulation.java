package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;
import static dev.sluice.internal.redis.simulation.Rule.pick;

import dev.sluice.CallRejectedException;
import dev.sluice.CircuitOpenException;
import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.ops.OperatorActions;
import dev.sluice.internal.redis.simulation.History.Answer;
import dev.sluice.internal.redis.simulation.History.Ask;
import dev.sluice.internal.redis.simulation.History.Event;
import dev.sluice.internal.redis.simulation.History.Kind;
import dev.sluice.internal.redis.simulation.Network.Fault;
import dev.sluice.internal.redis.simulation.Rule.Numbers;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.TestClock;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random limits, traffic, operators and faults, all drawn from one seed. */
final class Simulation {
    static final long EPOCH = Micros.now(new TestClock());

    /** Stands for every user who has no tier or override. */
    static final String STRANGER = "stranger";

    private static final String VIP = "vip";
    private static final List<String> USERS = List.of("flooder", "flooder", "flooder", VIP, VIP, "ann", "bob");
    private static final long LONGEST_RECOVERY = 8 * SECOND;

    private final Random random;
    private final TestScheduler time = new TestScheduler();
    private final History history = new History();
    private final List<Rule> rules;
    private final List<Instance> fleet = new ArrayList<>();
    private final Network network;
    private final boolean sharded;
    private final boolean hasBreaker;
    private boolean breakerOpen;

    Simulation(long seed, Servers servers) {
        random = new Random(new SplittableRandom(seed).nextLong());
        rules = IntStream.range(0, pick(random, 1, 1, 2, 2, 3))
                .mapToObj(i -> new Rule("limit" + i, random))
                .toList();
        String store = pick(random, "memory", "one server", "one server", "cluster", "cluster");
        sharded = store.equals("cluster");
        hasBreaker = random.nextInt(3) == 0;
        network = servers.network(time, sharded);
        network.roundTrip = pick(random, 200, 2000);
        int size = store.equals("memory") ? 1 : pick(random, 1, 2, 3);
        String namespace = UUID.randomUUID().toString();
        network.instantly(() -> {
            while (fleet.size() < size) {
                fleet.add(new Instance(
                        store.equals("memory")
                                ? new MemoryStore(time.clock, MemoryBudget.ofKeys(100_000))
                                : Instance.redis(network, time, namespace, size),
                        time,
                        rules.stream().map(rule -> rule.name).toList(),
                        hasBreaker,
                        properties()));
            }
        });
        history.notes.add(size + " instances, " + store);
        rules.forEach(rule -> changed(rule, rule.properties().toString()));
    }

    /** What went wrong, with the history that led to it. */
    Optional<String> run() {
        try {
            for (int round = 0; round < 4; round++) {
                traffic(4 * SECOND, true);
                if (fleet.get(0).store instanceof SharedStore && random.nextInt(3) == 0 && !outage()) {
                    return Optional.of("Redis was not used again in time\n" + history.notes + history.outages);
                }
            }
            traffic(3 * SECOND, false);
            time.advance(15 * SECOND);
        } finally {
            network.set(Fault.NONE);
            fleet.forEach(Instance::stop);
        }
        Model model = new Model(history, fleet.size(), sharded);
        return history.events.stream()
                .flatMap(event ->
                        model.fault(event).map(fault -> event + ": " + fault + "\n" + history.upTo(event)).stream())
                .findFirst();
    }

    private boolean outage() {
        Fault fault = pick(random, Fault.SLOW, Fault.AWAY, Fault.AWAY, Fault.SILENT, Fault.FULL);
        long start = time.now();
        network.set(fault);
        if (fault == Fault.SLOW && rules.stream().allMatch(rule -> rule.keyed) && random.nextBoolean()) {
            IntStream.range(0, 1200).forEach(i -> call(0, "one of many " + start + " " + i));
        }
        traffic(pick(random, 1, 2, 4) * SECOND, false);
        long firstMended = time.now();
        if (random.nextInt(4) == 0) {
            // Redis is back for a moment, and goes again while instances write back.
            network.set(Fault.NONE);
            traffic(random.nextLong(SECOND), false);
            network.set(fault);
            traffic(SECOND, false);
        }
        network.set(Fault.NONE);
        long mended = time.now();
        // An instance may only now be noticing.
        traffic(SECOND / 2, false);
        while (fleet.stream().anyMatch(Instance::isDegraded) && time.now() - mended < LONGEST_RECOVERY) {
            traffic(SECOND / 10, false);
        }
        history.outages.add(new History.Outage(fault, start, firstMended, time.now()));
        return fleet.stream().noneMatch(Instance::isDegraded);
    }

    private void traffic(long duration, boolean withOperators) {
        long end = time.now() + duration;
        while (time.now() < end) {
            int instance = random.nextInt(fleet.size());
            String user = USERS.get(random.nextInt(USERS.size()));
            Rule rule = rules.get(random.nextInt(rules.size()));
            int action = random.nextInt(100);
            if (action < 2) {
                inCode(Kind.RESET, instance, rule, user, limiter -> limiter.resetAsync(rule.key(user)));
            } else if (action < 5) {
                inCode(Kind.ADJUST, instance, rule, user, limiter -> limiter.adjustAsync(rule.key(user), 1));
            } else if (action < 9 && withOperators) {
                operate(rule, user);
            } else {
                IntStream.range(0, user.equals("flooder") || user.equals(VIP) ? pick(random, 1, 1, 3, 8) : 1)
                        .forEach(i -> call(instance, user));
            }
            time.advance(Math.min(end - time.now(), random.nextLong(pick(random, 1000, 200_000, 500_000))));
        }
    }

    private void call(int instance, String user) {
        long cost = pick(random, 1, 1, 1, 2, 3);
        boolean vip = user.equals(VIP) && random.nextInt(8) > 0;
        long runs = random.nextLong(SECOND / 20);
        Event event = event(Kind.CALL, instance);
        event.notModified = random.nextBoolean();
        event.breakerWasOpen = breakerOpen;
        rules.forEach(
                rule -> event.asks.put(rule, new Ask(rule.key(user), rule.costs ? cost : 1, rule.numbers(user, vip))));
        var unused = fleet.get(instance).call(user, cost, vip ? VIP : null).thenAccept(admission -> {
            event.end = time.now();
            if (admission instanceof Permit permit) {
                event.answer = Answer.ADMITTED;
                time.after(runs, () -> permit.settle(new Outcome(null, null, event.notModified ? 304 : 200, false)));
            } else {
                CallRejectedException refusal = ((Refusal) admission).exception();
                event.answer = refusal.status() == 429
                        ? Answer.OVER_LIMIT
                        : refusal instanceof CircuitOpenException ? Answer.BREAKER_OPEN : Answer.UNAVAILABLE;
                event.retryAfter = refusal.retryAfter().equals(CallRejectedException.NEVER)
                        ? Long.MAX_VALUE
                        : refusal.retryAfter().toNanos() / 1000;
            }
        });
    }

    private void inCode(
            Kind kind, int instance, Rule rule, String user, Function<Limiter, CompletionStage<Decision>> action) {
        Event event = event(kind, instance);
        event.asks.put(rule, new Ask(rule.key(user), 1, rule.numbers(user, false)));
        action.apply(fleet.get(instance).limiter(rule.name)).thenRun(() -> {
            event.end = time.now();
            event.answer = Answer.ADMITTED;
        });
    }

    private Event event(Kind kind, int instance) {
        Event event = new Event();
        event.kind = kind;
        event.instance = instance;
        event.start = time.now();
        history.events.add(event);
        return event;
    }

    private void operate(Rule rule, String user) {
        int action = random.nextInt(hasBreaker ? 6 : 4);
        if (action >= 4) {
            breakerOpen = !breakerOpen;
            fleet.forEach(
                    instance -> instance.breakers.all().forEach(breakerOpen ? Breaker::forceOpen : Breaker::close));
            history.notes.add(time.now() / 1e3 + " ms: the breaker " + (breakerOpen ? "opens" : "closes"));
        } else if (action == 3) {
            boolean overridden = rule.limitOverride != null || !rule.keyOverrides.isEmpty();
            rule.plain = new Numbers(
                    3 + random.nextInt(20), rule.plain.period() + (!overridden && random.nextBoolean() ? SECOND : 0));
            fleet.forEach(instance -> instance.refresh(properties()));
            changed(rule, "is refreshed to " + rule.plain);
        } else {
            network.instantly(() -> {
                override(rule, action == 2 && rule.keyed ? user : null);
                fleet.forEach(Instance::readOrders);
            });
        }
    }

    /** Ends the override of the key, or of the whole limit, or makes one if there is none. */
    private void override(Rule rule, String key) {
        OperatorActions operator = fleet.get(random.nextInt(fleet.size())).operator;
        String target = key == null ? RateOverrides.EVERY_KEY : OperatorActions.fingerprint(key);
        Numbers numbers = null;
        if (key == null ? rule.limitOverride != null : rule.keyOverrides.containsKey(key)) {
            operator.restore(rule.name, target);
        } else {
            numbers = new Numbers(
                    1 + random.nextLong(2 * rule.plain.count()),
                    rule.isBucket() ? pick(random, SECOND, rule.plain.period()) : rule.plain.period());
            operator.override(
                    rule.name,
                    target,
                    new Rate(numbers.count(), numbers.period()),
                    rule.isBucket() ? OptionalLong.of(numbers.count()) : OptionalLong.empty(),
                    Duration.ofHours(1));
        }
        Numbers next = numbers;
        if (key == null) {
            rule.limitOverride = next;
        } else {
            rule.keyOverrides.compute(key, (any, before) -> next);
        }
        changed(rule, "has the overrides " + rule.limitOverride + " " + rule.keyOverrides);
    }

    private void changed(Rule rule, String how) {
        history.notes.add(time.now() / 1e3 + " ms: " + rule.name + " " + how);
        Stream.concat(USERS.stream(), Stream.of(STRANGER))
                .map(rule::key)
                .distinct()
                .forEach(key -> history.settings.add(new History.Setting(
                        time.now(), rule, key, List.of(rule.numbers(key, false), rule.numbers(key, key.equals(VIP))))));
    }

    private Map<String, String> properties() {
        Map<String, String> all = new TreeMap<>();
        rules.forEach(rule ->
                rule.properties().forEach((name, value) -> all.put("sluice.limits." + rule.name + "." + name, value)));
        return all;
    }
}
