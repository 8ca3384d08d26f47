package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;
import static dev.sluice.internal.redis.simulation.Rule.pick;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.redis.simulation.LeaseModel.Call;
import dev.sluice.internal.store.TestScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Skewed traffic that is busy enough for leases, on instances that pause and die, all drawn from one seed. */
final class LeaseSimulation {

    private static final List<String> USERS = List.of("a", "a", "a", "a", "a", "a", "a", "a", "b", "b", "c");

    private record Limit(String name, boolean keyed, LeaseModel model) {
        boolean covers(Call call, String user) {
            return !keyed || call.user.equals(user);
        }
    }

    private final Random random;
    private final TestScheduler time = new TestScheduler();
    private final List<Limit> limits = new ArrayList<>();
    private final List<LeasingInstance> fleet = new ArrayList<>();
    private final List<Call> calls = new ArrayList<>();
    private final Map<String, String> properties = new TreeMap<>();

    /** When each pause or death began. */
    private final List<Long> losses = new ArrayList<>();

    private final boolean givesBack;
    private final boolean fails;

    /** The calls that passed without any time passing, and so from a lease. */
    long leasedCalls;

    LeaseSimulation(long seed, Servers servers) {
        random = new Random(new SplittableRandom(seed).nextLong());
        boolean sharded = random.nextInt(4) == 0;
        long roundTrip = pick(random, 200, 200, 1000);
        givesBack = random.nextInt(4) == 0;
        fails = seed % 2 == 1;
        List<String> algos = List.of("sliding-window", "token-bucket", "fixed-window");
        for (int i = 0, size = pick(random, 1, 1, 2); i < size; i++) {
            LeaseModel model = new LeaseModel(
                    algos.get(i == 0 ? (int) (seed % 3) : random.nextInt(3)),
                    (400 + random.nextLong(800)) * pick(random, 1, 8),
                    SECOND * pick(random, 1, 1, 1, 2, 3600),
                    roundTrip * (sharded ? 8 : 4));
            add(new Limit("limit" + i, i > 0 || random.nextBoolean(), model));
        }
        String namespace = UUID.randomUUID().toString();
        for (int i = 0, size = pick(random, 2, 3, 3); i < size; i++) {
            Network network = servers.network(time, sharded);
            network.roundTrip = roundTrip;
            fleet.add(new LeasingInstance(
                    network, time, namespace, limits.stream().map(Limit::name).toList(), properties));
        }
    }

    private void add(Limit limit) {
        limits.add(limit);
        String prefix = "sluice.limits." + limit.name + ".";
        properties.put(prefix + "algo", limit.model.algo());
        properties.put(prefix + "rate", limit.model.count() + "/" + limit.model.period() / SECOND + "s");
        properties.put(prefix + "cost", "#cost");
        if (limit.keyed) {
            properties.put(prefix + "key", "#user");
        }
        if (givesBack) {
            properties.put(prefix + "refund-if", "status == 304");
            properties.put(prefix + "actual-cost", "#actual");
        }
    }

    Optional<String> run() {
        try {
            while (time.now() < 5 * SECOND) {
                busySpell();
                if (fails && random.nextInt(3) == 0) {
                    pauseOrKill();
                }
                if (random.nextInt(3) == 0) {
                    spendLate();
                    flood();
                }
                time.advance(random.nextLong(pick(random, 1000L, 40_000L, SECOND)));
            }
            time.advance(2 * SECOND);
        } finally {
            fleet.forEach(LeasingInstance::resume);
            time.advance(SECOND);
            fleet.forEach(instance -> instance.app.stop());
        }
        return Stream.concat(excesses(), calls.stream().flatMap(call -> wrongRefusal(call).stream()))
                .map(fault -> fault + "\n" + properties + "\npaused or killed at " + losses)
                .findFirst();
    }

    /** Calls at a pace that makes keys hot, on one instance or on all. */
    private void busySpell() {
        int only = random.nextBoolean() ? random.nextInt(fleet.size()) : -1;
        long gap = pick(random, 300, 800, 1600);
        for (int left = 40 + random.nextInt(200); left > 0; left--) {
            call(
                    only >= 0 ? only : random.nextInt(fleet.size()),
                    USERS.get(random.nextInt(USERS.size())),
                    pick(random, 1, 1, 1, 1, 1, 1, 1, 2, 3));
            time.advance(random.nextLong(gap));
        }
    }

    /** Spends what is left of each lease, at some moment before it ends. */
    private void spendLate() {
        time.advance(random.nextLong(25_000));
        for (int i = 0; i < 20 * fleet.size(); i++) {
            call(i % fleet.size(), "a", 3);
        }
        time.advance(random.nextLong(pick(random, 1, 10_000)));
    }

    /** Uses up a limit while leases are out: with many calls, or with a few dear ones. It then keeps the limit so. */
    private void flood() {
        int instance = random.nextInt(fleet.size());
        long count = limits.get(0).model.count();
        long cost = pick(random, count / 200, count / 40, count / 3);
        for (long asked = 0; asked < count; asked += cost) {
            call(instance, "a", cost);
        }
        for (int left = pick(random, 0, 30, 300); left > 0; left--) {
            time.advance(4000);
            call(instance, "a", 1 + count / 100);
        }
    }

    private void pauseOrKill() {
        LeasingInstance victim = fleet.get(1 + random.nextInt(fleet.size() - 1));
        if (!victim.isPaused()) {
            victim.pause();
            losses.add(time.now());
            if (random.nextInt(4) > 0) {
                time.after(random.nextLong(pick(random, 60_000L, 200_000L, SECOND)), victim::resume);
            }
        }
    }

    private void call(int preferred, String user, long cost) {
        LeasingInstance instance = fleet.get(fleet.get(preferred).isPaused() ? 0 : preferred);
        Call call = new Call();
        call.start = time.now();
        call.user = user;
        call.cost = cost;
        boolean refunded = givesBack && random.nextInt(6) == 0;
        long actual = givesBack && random.nextInt(4) == 0 ? cost - 1 : cost;
        call.kept = refunded ? 0 : actual;
        long runs = random.nextLong(SECOND / 20);
        calls.add(call);
        var unused = instance.app
                .call(new Request("/", call.user, cost, null, actual))
                .thenAccept(admissions -> {
                    call.end = time.now();
                    if (admissions.get(0) instanceof Permit permit) {
                        call.passed = true;
                        leasedCalls += call.end == call.start ? 1 : 0;
                        instance.after(runs, () -> permit.settle(new Outcome(null, null, refunded ? 304 : 200, false)));
                    }
                });
    }

    private List<Call> callsOf(Limit limit, String user) {
        return calls.stream().filter(call -> limit.covers(call, user)).toList();
    }

    private Stream<String> excesses() {
        return limits.stream()
                .flatMap(limit -> USERS.stream()
                        .distinct()
                        .flatMap(user -> limit.model.excess(callsOf(limit, user)).stream()
                                .map(fault -> limit.name + " for " + user + ": " + fault)));
    }

    private Optional<String> wrongRefusal(Call call) {
        if (!fails && call.end - call.start > SECOND / 10 * limits.size()) {
            return Optional.of(call + " waited too long");
        }
        if (call.passed) {
            return Optional.empty();
        }
        long lost = losses.stream().filter(at -> at <= call.end).count();
        boolean explained = IntStream.range(0, limits.size())
                .mapToObj(limits::get)
                .anyMatch(limit -> limit.model.mostInUse(callsOf(limit, call.user), call)
                                + lost * limit.model.leasedByOne()
                                + call.cost
                        > limit.model.count());
        return explained ? Optional.empty() : Optional.of(call + " was refused, but it fitted");
    }
}
