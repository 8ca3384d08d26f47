package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.Rule.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.store.TestScheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Leases of permits, on two instances and the test's time. The first instance is the busy one. */
class LeasesTest {

    private static Servers servers;

    private final TestScheduler time = new TestScheduler();
    private final List<LeasingInstance> fleet = new ArrayList<>();

    @BeforeAll
    static void startServers() throws IOException {
        servers = new Servers();
    }

    @AfterAll
    static void stopServers() {
        servers.close();
    }

    @AfterEach
    void stop() {
        fleet.forEach(LeasingInstance::resume);
        time.advance(SECOND);
        fleet.forEach(instance -> instance.app.stop());
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void oneInstanceCountsDownExactlyAndSeldomAsksRedis(String algo) {
        start("api.algo=" + algo, "api.rate=2000/1d");

        for (int left = 1999; left >= 0; left--) {
            Decision decision = acquire(0, 1);
            assertThat(decision.allowed()).isTrue();
            assertThat(decision.remaining()).isEqualTo(left);
            if (left == 1000) {
                assertThat(fleet.get(0).requests).isLessThan(100);
                assertThat(await(limiter(0).peekAsync("k")).remaining()).isEqualTo(left);
            }
        }
        assertThat(acquire(0, 1).allowed()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void aCallThatOnlyALeaseIsInTheWayOfWaitsAndPasses(String algo) {
        start("api.algo=" + algo, "api.rate=10000/1d");
        heat(100);
        assertThat(used(1)).isGreaterThan(100);
        long start = time.now();

        assertThat(acquire(1, 9900).allowed()).isTrue();
        assertThat(time.now() - start).isBetween(2000L, SECOND / 10);
        assertThat(acquire(0, 1).allowed()).isFalse();
    }

    @Test
    void aBusyKeyDoesNotStarveADearCall() {
        start("api.rate=10000/1d");
        heat(100);

        var dear = limiter(1).tryAcquireAsync("k", 9600).toCompletableFuture();
        for (int call = 0; call < 300 && !dear.isDone(); call++) {
            acquire(0, 1);
            time.advance(300);
        }

        assertThat(dear).isCompletedWithValueMatching(Decision::allowed);
    }

    @Test
    void aBucketDoesNotCountPermitsSpentLateAsRefilled() {
        start("api.algo=token-bucket", "api.rate=10000/s");
        heat(16);
        time.advance(23_000);
        assertThat(limiter(0).tryAcquireAsync("k", 60)).isCompleted();
        assertThat(used(1)).isGreaterThanOrEqualTo(60);

        time.advance(2500);

        // Of the 60 permits, at most 30 have refilled since they were spent.
        assertThat(used(1)).isBetween(30L, 60L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void everyCallAfterAResetCounts(String algo) {
        start("api.algo=" + algo, "api.rate=10000/365d");
        heat(100);

        await(limiter(1).resetAsync("k"));
        heat(10);
        time.advance(SECOND);

        assertThat(used(1)).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void aLeaseFromBeforeResetAllFreesNothingAfterIt(String algo) {
        start("api.algo=" + algo, "api.rate=10000/1d");
        heat(100);

        fleet.get(1).network.instantly(fleet.get(1).app.store::clear);
        assertThat(acquire(1, 5000).allowed()).isTrue();
        time.advance(45_000);
        assertThat(acquire(1, 1).allowed()).isTrue();
        time.advance(SECOND);

        assertThat(used(0)).isEqualTo(5001);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void aCreditFreesOnlyWhatCallsUsed(String algo) {
        start("api.algo=" + algo, "api.rate=10000/365d");
        assertThat(acquire(1, 1000).allowed()).isTrue();
        time.advance(SECOND);
        heat(100);
        await(limiter(1).adjustAsync("k", -600));
        time.advance(SECOND);
        assertThat(used(1)).isEqualTo(500);

        heat(100);
        await(limiter(1).adjustAsync("k", -5000));
        heat(10);
        time.advance(SECOND);
        assertThat(used(1)).isEqualTo(10);
    }

    @Test
    void aSmallTierWaitsForTheLeasesOfALargeOne() {
        start("api.rate=10000/1d", "api.tiers.free.rate=100/1d");
        assertThat(acquire(1, 1).allowed()).isTrue();
        heat(30);
        assertThat(used(1)).isGreaterThan(100);

        assertThat(await(limiter(1).tier("free").tryAcquireAsync("k")).remaining())
                .isEqualTo(68);
    }

    @ParameterizedTest
    @CsvSource({"api.tiers.pro.rate=10000/1d, pro", "api.tier=#user, 10000/1d"})
    void anInstanceWaitsForTheLeasesOfATierThatItHasNeverServed(String setting, String tier) {
        start("api.rate=100/1d", setting);
        heat(limiter(0).tier(tier), 30);

        assertThat(acquire(1, 1).remaining()).isEqualTo(69);
    }

    @ParameterizedTest
    @CsvSource({"api.tiers.pro.rate=10000/1d, pro", "api.tier=#user, 10000/1d"})
    void aCreditFreesNoLeaseOfATierThatItsInstanceHasNeverServed(String setting, String tier) {
        start("api.rate=100/1d", setting);
        heat(limiter(0).tier(tier), 30);

        await(limiter(1).adjustAsync("k", -5000));
        heat(limiter(0).tier(tier), 10);
        time.advance(SECOND);

        assertThat(used(1)).isEqualTo(10);
    }

    @Test
    void aShadowLimitWaitsForNoLease() {
        start("api.rate=10000/1d", "api.shadow=true");
        heat(100);
        assertThat(used(1)).isEqualTo(100);
        long start = time.now();

        assertThat(acquire(1, 9950).allowed()).isTrue();
        assertThat(time.now() - start).isEqualTo(200);
    }

    @Test
    void aCallHoldsNoLeasedPermitWhileItWaitsForAnotherKey() {
        start("api.rate=10000/1d", "other.rate=10000/1d");
        for (int call = 0; call < 30; call++) {
            await(fleet.get(1).app.limiter("other").tryAcquireAsync("k"));
        }
        await(fleet.get(0).app.limiter("other").adjustAsync("k", 9960));
        fleet.get(1).pause();
        heat(30);

        var waiting = fleet.get(0).app.call(new Request("/", "k", 1, null, null));
        time.advance(SECOND / 10);

        assertThat(waiting).isNotDone();
        assertThat(used(0)).isEqualTo(30);
        fleet.get(1).resume();
        assertThat(await(waiting).get(0)).isInstanceOf(Permit.class);
        assertThat(used(0)).isEqualTo(31);
    }

    @Test
    void aFloodOnASmallLimitIsRefusedInMemoryBesideALeasedOne() {
        start("api.rate=10000/1d", "small.rate=1/1d");
        heat(100);
        for (int call = 0; call < 3; call++) {
            await(fleet.get(1).app.call(new Request("/", "k", 1, null, null)));
        }

        assertThat(fleet.get(1).app.call(new Request("/", "k", 1, null, null)))
                .isCompletedWithValueMatching(admissions -> admissions.get(0) instanceof Refusal);
    }

    @Test
    void aDebtOrALowerRateStopsTheNextCall() {
        start("api.rate=10000/1d");
        heat(100);
        await(limiter(0).adjustAsync("k", 9900));
        assertThat(acquire(0, 1).allowed()).isFalse();

        await(limiter(0).resetAsync("k"));
        time.advance(SECOND);
        heat(300);
        fleet.get(0).app.refresh(Map.of("sluice.limits.api.rate", "200/1d", "sluice.limits.api.key", "#user"));
        assertThat(acquire(0, 1).allowed()).isFalse();
    }

    @Test
    void aCallThatAnotherLimitRefusesTakesNothingFromALease() {
        start("api.rate=10000/1d", "small.rate=60/1d");
        int passed = 0;
        for (int call = 0; call < 200; call++) {
            passed += await(fleet.get(0).app.call(new Request("/", "k", 1, null, null)))
                                    .get(0)
                            instanceof Permit
                    ? 1
                    : 0;
            time.advance(100);
        }
        assertThat(used(1)).as("with a lease out").isGreaterThan(60);
        time.advance(SECOND);

        assertThat(passed).isEqualTo(60);
        assertThat(used(1)).isEqualTo(60);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "api.rate=100/1d",
                "api.rate=100000/s api.algo=token-bucket api.burst=100",
                "api.rate=1000000/s api.algo=leaky-bucket",
                "api.rate=10000/1d api.block-for=1m",
                "api.rate=10000/1d api.notify-at=80%",
                "api.rate=10000/s api.algo=token-bucket api.warm-up=1s"
            })
    void someLimitsAreNeverLeased(String properties) {
        start(properties.split(" ", -1));

        for (int call = 0; call < 90; call++) {
            var decision = limiter(0).tryAcquireAsync("k");
            assertThat(decision).isNotDone();
            assertThat(await(decision).allowed()).isTrue();
        }
    }

    @Test
    void aKilledInstanceCostsItsLeasesAndAQuarterOfASecond() {
        start("api.rate=10000/1d");
        heat(100);
        fleet.get(0).pause();
        long lost = used(1) - 100;
        long start = time.now();

        assertThat(acquire(1, 9900).allowed()).isFalse();
        assertThat(time.now() - start).isBetween(SECOND / 5, SECOND / 4 + 10_000);
        assertThat(lost).isBetween(1L, 2 * 10_000L / 16);
        assertThat(acquire(1, 9900 - lost).allowed()).isTrue();
    }

    @Test
    void aLeaseThatEndsInAnOutageGoesBackAfterIt() {
        start("api.rate=10000/1d");
        heat(100);
        time.advance(1000);
        fleet.get(0).network.set(Network.Fault.AWAY);
        time.advance(SECOND);
        assertThat(used(1)).isGreaterThan(100);

        fleet.get(0).network.set(Network.Fault.NONE);
        time.advance(3 * SECOND);

        assertThat(used(1)).isEqualTo(100);
    }

    private void start(String... settings) {
        Map<String, String> properties = new TreeMap<>();
        List<String> limits = Stream.of(settings)
                .map(setting -> setting.substring(0, setting.indexOf('.')))
                .distinct()
                .toList();
        limits.forEach(limit -> properties.put("sluice.limits." + limit + ".key", "#user"));
        Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(parts -> properties.put("sluice.limits." + parts[0], parts[1]));
        String namespace = UUID.randomUUID().toString();
        while (fleet.size() < 2) {
            Network network = servers.network(time, false);
            network.roundTrip = 200;
            fleet.add(new LeasingInstance(network, time, namespace, limits, properties));
        }
    }

    private void heat(int calls) {
        heat(limiter(0), calls);
    }

    private void heat(Limiter limiter, int calls) {
        for (int call = 0; call < calls; call++) {
            assertThat(await(limiter.tryAcquireAsync("k")).allowed()).isTrue();
            time.advance(100);
        }
    }

    private Limiter limiter(int instance) {
        return fleet.get(instance).app.limiter("api");
    }

    private Decision acquire(int instance, long cost) {
        return await(limiter(instance).tryAcquireAsync("k", cost));
    }

    private long used(int instance) {
        return await(limiter(instance).peekAsync("k")).used();
    }

    private <T> T await(CompletionStage<T> answer) {
        for (long start = time.now(); !answer.toCompletableFuture().isDone(); time.advance(100)) {
            assertThat(time.now() - start).as("time without an answer").isLessThan(SECOND);
        }
        return answer.toCompletableFuture().join();
    }
}
