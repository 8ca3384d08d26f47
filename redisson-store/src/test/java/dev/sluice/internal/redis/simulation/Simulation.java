package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;
import static dev.sluice.internal.redis.simulation.Rule.pick;

import dev.sluice.CallRejectedException;
import dev.sluice.CircuitOpenException;
import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.SluiceListener;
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
import dev.sluice.internal.redis.simulation.History.Notice;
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

    /**
     * How an admitted call ends.
     *
     * @param status 0 if it is cancelled
     * @param actualCost null if it gives none
     */
    private record Ending(int status, Long actualCost) {
        long kept(Rule rule, long reserved) {
            if (rule.refunds && status == 304) {
                return 0;
            }
            if (!rule.corrects || actualCost == null) {
                return reserved;
            }
            return status == 0 ? Math.max(actualCost, reserved) : actualCost;
        }
    }

    private final Random random;
    private final TestScheduler time = new TestScheduler();
    private final History history = new History();
    private final List<Rule> rules;
    private final List<Instance> fleet = new ArrayList<>();
    private final Network network;
    private final boolean sharded;
    private final boolean hasBreaker;
    private final boolean byPath;
    private boolean breakerOpen;

    Simulation(long seed, Servers servers) {
        random = new Random(new SplittableRandom(seed).nextLong());
        rules = IntStream.range(0, pick(random, 1, 1, 2, 2, 3))
                .mapToObj(i -> new Rule("limit" + i, random))
                .toList();
        String store = pick(random, "memory", "one server", "one server", "cluster", "cluster");
        sharded = store.equals("cluster");
        hasBreaker = random.nextInt(3) == 0;
        byPath = random.nextInt(4) == 0;
        network = servers.network(time, sharded);
        network.roundTrip = pick(random, 200, 2000);
        int size = store.equals("memory") ? 1 : pick(random, 1, 2, 3);
        String namespace = UUID.randomUUID().toString();
        SluiceListener listener = new SluiceListener() {
            @Override
            public void onThreshold(String name, String key, int percent) {
                history.notices.add(new Notice(time.now(), name, key, percent));
            }
        };
        network.instantly(() -> {
            while (fleet.size() < size) {
                fleet.add(new Instance(
                        store.equals("memory")
                                ? new MemoryStore(time.clock, MemoryBudget.ofKeys(100_000))
                                : Instance.redis(network, time, namespace, size),
                        time,
                        rules.stream().map(rule -> rule.name).toList(),
                        hasBreaker && !byPath,
                        properties(),
                        listener));
            }
        });
        history.notes.add(size + " instances, " + store);
        rules.forEach(rule -> changed(rule, rule.properties(byPath).toString()));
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
                .findFirst()
                .or(() -> rules.stream()
                        .flatMap(rule -> wrongNotices(model, rule))
                        .findFirst());
    }

    private Stream<String> wrongNotices(Model model, Rule rule) {
        return history.notices.stream()
                .filter(notice -> notice.limit().equals(rule.name))
                .flatMap(notice -> model.fault(notice, rule).stream().map(fault -> {
                    Event moment = new Event();
                    moment.end = notice.time();
                    moment.asks.put(rule, new Ask(notice.key(), 0, rule.plain));
                    return notice + ": " + fault + "\n" + history.upTo(moment);
                }));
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
            if (action < 2 && rule.rated) {
                inCode(Kind.RESET, instance, rule, user, limiter -> limiter.resetAsync(rule.key(user)));
            } else if (action < 5 && rule.rated) {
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
        // A stream's outcome is known long before its end. But an actual cost waits for the end.
        long streams = rules.stream().anyMatch(rule -> rule.corrects) || random.nextInt(6) > 0
                ? 0
                : random.nextLong(pick(random, SECOND / 2, SECOND / 2, SECOND / 2, 12 * SECOND));
        Ending ending = new Ending(pick(random, 200, 200, 200, 304, 304, 304, 0), pick(random, null, 0L, 1L, 2L, 4L));
        Request request = new Request(
                pick(random, "/api/a", "/api/a", "/other"), user, cost, vip ? VIP : null, ending.actualCost);
        Event event = event(Kind.CALL, instance);
        event.breakerWasOpen = breakerOpen;
        for (Rule rule : rules) {
            long reserved = rule.costs ? cost : 1;
            event.asks.put(
                    rule,
                    new Ask(
                            rule.key(user),
                            reserved,
                            ending.kept(rule, reserved),
                            rule.slots(vip),
                            rule.numbers(user, vip)));
        }
        var unused = fleet.get(instance).call(request).thenAccept(admissions -> {
            event.end = time.now();
            List<Permit> permits = admissions.stream()
                    .filter(Permit.class::isInstance)
                    .map(Permit.class::cast)
                    .toList();
            if (permits.size() == admissions.size()) {
                event.answer = Answer.ADMITTED;
                event.released = event.end + runs + streams;
                time.after(runs, () -> end(event, permits, ending));
            } else {
                permits.forEach(Permit::cancel);
                CallRejectedException refusal = ((Refusal) admissions.get(permits.size())).exception();
                event.answer = refusal.status() == 429
                        ? Answer.OVER_LIMIT
                        : refusal instanceof CircuitOpenException ? Answer.BREAKER_OPEN : Answer.UNAVAILABLE;
                event.retryAfter = refusal.retryAfter().equals(CallRejectedException.NEVER)
                        ? Long.MAX_VALUE
                        : refusal.retryAfter().toNanos() / 1000;
            }
        });
    }

    private void end(Event call, List<Permit> permits, Ending ending) {
        for (Permit permit : permits) {
            if (call.released > time.now()) {
                time.after(call.released - time.now(), permit.deferRelease());
            }
            if (ending.status == 0) {
                permit.cancel();
            } else {
                permit.settle(new Outcome(null, null, ending.status, false));
            }
        }
        call.asks.forEach((rule, ask) -> {
            if (ask.kept() > ask.cost()) {
                Event rest = event(Kind.ADJUST, call.instance);
                rest.asks.put(rule, new Ask(ask.key(), ask.kept() - ask.cost(), ask.numbers()));
                // Nobody sees its answer. It may have a batch before it.
                rest.end = rest.start + 3 * network.roundTrip;
                rest.answer = Answer.ADMITTED;
            }
        });
    }

    private void inCode(
            Kind kind, int instance, Rule rule, String user, Function<Limiter, CompletionStage<Decision>> action) {
        Event event = event(kind, instance);
        event.asks.put(rule, new Ask(rule.key(user), 1, rule.numbers(user, false)));
        Limiter limiter = fleet.get(instance).limiter(rule.name);
        action.apply(rule.billed ? limiter.cycleStart(Rule.billingDate(user)) : limiter)
                .thenRun(() -> {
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
        } else if (action == 3 && rule.rated) {
            boolean keepsPeriod =
                    rule.limitOverride != null || !rule.keyOverrides.isEmpty() || rule.billed || rule.notifyAt > 0;
            rule.plain = new Numbers(
                    3 + random.nextInt(20), rule.plain.period() + (!keepsPeriod && random.nextBoolean() ? SECOND : 0));
            fleet.forEach(instance -> instance.refresh(properties()));
            changed(rule, "is refreshed to " + rule.plain);
        } else if (rule.rated) {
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
                    new Rate(numbers.count(), numbers.period(), rule.billed ? 1 : 0),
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
        rules.forEach(rule -> rule.properties(byPath)
                .forEach((name, value) -> all.put("sluice.limits." + rule.name + "." + name, value)));
        if (byPath && hasBreaker) {
            all.put("sluice.breakers.backend.paths", "/**");
        }
        return all;
    }
}
