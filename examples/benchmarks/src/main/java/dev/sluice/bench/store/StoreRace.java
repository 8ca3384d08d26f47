package dev.sluice.bench.store;

import static dev.sluice.bench.store.Workload.Callers.BLOCKING;
import static dev.sluice.bench.store.Workload.Callers.BY_FUTURE;
import static dev.sluice.bench.store.Workload.Callers.CROWD;
import static dev.sluice.bench.store.Workload.Callers.arriving;
import static dev.sluice.bench.store.Workload.uniform;

import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Load.Call;
import dev.sluice.bench.harness.Load.Tally;
import dev.sluice.bench.harness.OpenLoad;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import dev.sluice.bench.store.Workload.Shape;
import dev.sluice.internal.redis.RedisCluster;
import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Races limiters on Redis, each through its public interface. */
public final class StoreRace implements AutoCloseable {

    private static final List<String> COLD = uniform(10_000);

    private static final List<Workload> HOT_KEY = List.of(
            new Workload("One hot key, 64 in flight", uniform(1), CROWD),
            new Workload("One hot key, one call at a time", uniform(1), BLOCKING),
            new Workload("One hot key, Redis 1 ms away", uniform(1), CROWD).at(Site.ONE_MS_AWAY));

    private static final List<Workload> OTHER_BUSY_KEYS = List.of(
            new Workload("One hot key, sliding window", uniform(1), CROWD).as(Shape.SLIDING_WINDOW),
            new Workload("A flood of refusals on 100 keys", uniform(100), CROWD).against(Workload.SMALL),
            new Workload("Skewed keys and a global limit", Workload.skewed(1_000_000), CROWD)
                    .as(Shape.WITH_GLOBAL_LIMIT));

    private static final List<Workload> COLD_KEYS = List.of(
            new Workload("10,000 keys", COLD, CROWD),
            new Workload("10,000 keys, sliding window", COLD, CROWD).as(Shape.SLIDING_WINDOW),
            new Workload("10,000 keys on a Cluster of three", COLD, CROWD).at(Site.CLUSTER),
            new Workload("One call at a time, blocking", COLD, BLOCKING),
            new Workload("One call at a time, by future", COLD, BY_FUTURE),
            new Workload("20,000 calls a second", COLD, arriving(20_000)),
            new Workload("Redis 1 ms away", COLD, arriving(2000)).at(Site.ONE_MS_AWAY),
            new Workload("Redis 4 ms away", COLD, arriving(2000)).at(Site.FOUR_MS_AWAY));

    private final RedisServer redis = RedisServer.start();
    private final RedisCluster cluster = new RedisCluster(0);
    private final SlowLink oneMs = new SlowLink(redis, Duration.ofMillis(1));
    private final SlowLink fourMs = new SlowLink(redis, Duration.ofMillis(4));

    private final Entrant sluice = new Entrant("Sluice", CodeLimiter::new);
    private final Entrant delaying = new Entrant("Bucket4j, `delaying`", Bucket4jLimiter::delaying);
    private final List<Entrant> exact = List.of(
            sluice,
            new Entrant("Gateway `RedisRateLimiter`", GatewayLimiter::new),
            new Entrant("Bucket4j", Bucket4jLimiter::plain),
            new Entrant("Bucket4j, batching", Bucket4jLimiter::batching),
            new Entrant("Redisson `RRateLimiter`", RedissonLimiter::new));

    private StoreRace() throws IOException {}

    public static String hotKeys(Schedule schedule) {
        List<Workload> all =
                Stream.concat(HOT_KEY.stream(), OTHER_BUSY_KEYS.stream()).toList();
        return with(race -> schedule.run(all, race.exact, race::heat).toMarkdown() + "\n\n"
                + schedule.run(HOT_KEY, List.of(race.sluice, race.delaying), race::heat)
                        .toMarkdown());
    }

    public static String coldKeys(Schedule schedule) {
        return with(race -> schedule.run(COLD_KEYS, race.exact, race::heat).toMarkdown());
    }

    private static String with(Function<StoreRace, String> run) {
        try (StoreRace race = new StoreRace()) {
            return run.apply(race);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Score> heat(Workload workload, Entrant entrant, Duration length) {
        List<Call> calls = entrant.calls(workload, url(workload.site()));
        int arrivals = workload.callers().arrivals();
        if (arrivals == 0) {
            Tally tally = Load.sustain(calls, workload.callers().inFlight(), length);
            workload.check(entrant.name(), tally);
            return List.of(Score.rate(workload.title() + ": decisions/s", tally.perSecond()));
        }
        Histogram micros = OpenLoad.waits(calls, arrivals, length);
        if (workload.site() == Site.LOOPBACK) {
            return List.of(Score.cost(workload.title() + ": p99, µs", (double) micros.getValueAtPercentile(99)));
        }
        double roundTrip = (workload.site() == Site.ONE_MS_AWAY ? oneMs : fourMs).roundTripMicros();
        return List.of(Score.cost(
                workload.title() + ": median wait, in round trips", micros.getValueAtPercentile(50) / roundTrip));
    }

    private String url(Site site) {
        return switch (site) {
            case LOOPBACK -> redis.url();
            case ONE_MS_AWAY -> oneMs.url();
            case FOUR_MS_AWAY -> fourMs.url();
            case CLUSTER -> cluster.nodes.get(0).url();
        };
    }

    @Override
    public void close() {
        exact.forEach(Entrant::close);
        delaying.close();
        oneMs.close();
        fourMs.close();
        cluster.close();
        redis.close();
    }
}
