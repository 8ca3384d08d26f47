package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Load.Call;
import dev.sluice.bench.harness.Load.Tally;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Races token buckets on one Redis of its own. */
public final class StoreRace {

    private static final Workload BLOCKING = new Workload("One call at a time, blocking", 1, 1, Workload.AMPLE);
    private static final List<Workload> WORKLOADS = List.of(
            new Workload("One hot key, 64 in flight", 1, 64, Workload.AMPLE),
            new Workload("10,000 keys, 64 in flight", 10_000, 64, Workload.AMPLE),
            new Workload("Flood against 10/s, 64 in flight", 1, 64, 10),
            BLOCKING,
            new Workload("One call at a time, by future", 1, 1, Workload.AMPLE));

    private final RedisServer redis;
    private int heats;

    private StoreRace(RedisServer redis) {
        this.redis = redis;
    }

    public static String run(Schedule schedule) {
        try (var redis = RedisServer.start();
                var sluice = new SluiceLimiter(redis.url());
                var code = new CodeLimiter(redis.url());
                var gateway = new GatewayLimiter(redis.url());
                var bucket4j = Bucket4jLimiter.plain(redis.url());
                var batching = Bucket4jLimiter.batching(redis.url());
                var redisson = new RedissonLimiter(redis.url())) {
            var race = new StoreRace(redis);
            List<Limiter> limiters = List.of(sluice, code, gateway, bucket4j, batching, redisson);
            return schedule.run(WORKLOADS, limiters, race::heat).toMarkdown();
        }
    }

    private List<Score> heat(Workload workload, Limiter limiter, Duration length) {
        // A new name as well as an empty Redis, since a limiter may remember things itself.
        redis.cli("FLUSHALL");
        List<Call> calls = IntStream.range(0, workload.keys())
                .mapToObj(key -> "user-" + key)
                .map(limiter.limit("heat" + ++heats, workload))
                .map(call -> workload.equals(BLOCKING) ? new Load.Blocking(call) : call)
                .toList();
        // A key's first call costs some limiters extra round trips.
        Load.onceEach(calls, workload.inFlight());

        double cpuBefore = cpuSeconds();
        Tally tally = Load.sustain(calls, workload.inFlight(), length);
        double cpu = cpuSeconds() - cpuBefore;

        workload.check(limiter.name(), tally);
        return List.of(
                Score.rate(workload.title() + ": decisions/s", tally.perSecond()),
                Score.cost(workload.title() + ": Redis CPU, µs/decision", cpu * 1e6 / tally.calls()));
    }

    private double cpuSeconds() {
        String info = redis.cli("INFO", "cpu");
        return Double.parseDouble(field(info, "used_cpu_user")) + Double.parseDouble(field(info, "used_cpu_sys"));
    }

    private static String field(String info, String name) {
        return info.lines()
                .filter(line -> line.startsWith(name + ":"))
                .findFirst()
                .orElseThrow()
                .substring(name.length() + 1);
    }
}
