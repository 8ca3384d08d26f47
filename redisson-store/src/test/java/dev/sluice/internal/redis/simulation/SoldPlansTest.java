package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.store.Micros.SECOND;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.redis.simulation.Network.Fault;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Billing days, thresholds and the figures of a usage page, on three instances that share a store. */
@Tag("slow")
class SoldPlansTest {
    enum Kind {
        MEMORY,
        REDIS,
        CLUSTER
    }

    private static final String KEY = "ann";
    private static final LocalDate THE_15TH = LocalDate.parse("2026-06-15");
    private static Servers servers;

    private final TestScheduler time = new TestScheduler();
    private final List<Instance> fleet = new ArrayList<>();
    private final List<Integer> reported = new ArrayList<>();
    private Network network;

    @BeforeAll
    static void startServers() throws IOException {
        servers = new Servers();
    }

    @AfterAll
    static void stopServers() {
        servers.close();
    }

    @AfterEach
    void stopInstances() {
        fleet.forEach(Instance::stop);
        fleet.clear();
    }

    /** The hours are midnight in Berlin, in UTC. Its summer time of 2028 is from 26 March to 29 October. */
    @ParameterizedTest(name = "{0} from {1}")
    @CsvSource(delimiter = '|', textBlock = """
            month | 2026-07-01 | 2028-01-31T23 2028-02-29T23 2028-03-31T22 2028-04-30T22 2028-05-31T22 2028-06-30T22 \
                                 2028-07-31T22 2028-08-31T22 2028-09-30T22 2028-10-31T23 2028-11-30T23 2028-12-31T23
            month | 2027-05-29 | 2028-01-28T23 2028-02-28T23 2028-03-28T22 2028-04-28T22 2028-05-28T22 2028-06-28T22 \
                                 2028-07-28T22 2028-08-28T22 2028-09-28T22 2028-10-28T22 2028-11-28T23 2028-12-28T23 \
                                 2029-01-28T23 2029-02-27T23 2029-03-28T22
            month | 2031-08-31 | 2028-01-30T23 2028-02-28T23 2028-03-30T22 2028-04-29T22 2028-05-30T22 2028-06-29T22 \
                                 2028-07-30T22 2028-08-30T22 2028-09-29T22 2028-10-30T23 2028-11-29T23 2028-12-30T23 \
                                 2029-01-30T23 2029-02-27T23 2029-03-30T22
            3mo   | 2027-08-31 | 2028-02-28T23 2028-05-30T22 2028-08-30T22 2028-11-29T23 2029-02-27T23 2029-05-30T22
            year  | 2024-02-29 | 2028-02-28T23 2029-02-27T23 2030-02-27T23 2031-02-27T23 2032-02-28T23 2033-02-27T23
            """)
    void aPlanRenewsAtMidnightOnItsBillingDay(String period, LocalDate date, String renewals) {
        for (Kind kind : Kind.values()) {
            time.clock.set(Instant.parse("2028-01-02T00:00:00Z"));
            start(kind, "rate=10/" + period, "zone=Europe/Berlin", "cycle-start=#date");
            for (String hour : renewals.split(" +", -1)) {
                Instant renewal = Instant.parse(hour + ":00:00Z");
                Duration left = Duration.between(time.clock.instant(), renewal);
                assertThat(now(plan(0, date).tryAcquireAsync(KEY, 10)))
                        .as("%s until %s", kind, renewal)
                        .isEqualTo(new Decision(true, 0, ZERO, 10, 10, left));

                Duration moment = Duration.ofNanos(1000);
                time.clock.set(renewal.minus(moment));
                assertThat(now(plan(1, date).tryAcquireAsync(KEY)))
                        .as("%s just before %s", kind, renewal)
                        .isEqualTo(new Decision(false, 0, moment, 10, 10, moment));
                time.clock.set(renewal);
            }
            stopInstances();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aKeyKeepsItsUsageWhateverDateItsCallsHave(Kind kind) {
        time.clock.set(Instant.parse("2028-01-20T00:00:00Z"));
        start(kind, "rate=10/month", "cycle-start=#date");
        assertThat(now(plan(0).tryAcquireAsync(KEY))).isEqualTo(new Decision(true, 9, ZERO, 10, 1, ofDays(12)));
        assertThat(now(plan(1, THE_15TH).tryAcquireAsync(KEY)))
                .isEqualTo(new Decision(true, 8, ZERO, 10, 2, ofDays(26)));

        time.clock.set(Instant.parse("2028-02-10T00:00:00Z"));
        assertThat(now(plan(2).tryAcquireAsync(KEY))).isEqualTo(new Decision(true, 7, ZERO, 10, 3, ofDays(5)));
        assertThat(now(plan(0, LocalDate.parse("2028-02-05")).tryAcquireAsync(KEY)))
                .isEqualTo(new Decision(true, 6, ZERO, 10, 4, ofDays(24)));

        time.clock.set(Instant.parse("2028-02-15T00:00:00Z"));
        assertThat(now(plan(1, THE_15TH).tryAcquireAsync(KEY)))
                .isEqualTo(new Decision(true, 9, ZERO, 10, 1, ofDays(29)));
    }

    @ParameterizedTest
    @EnumSource
    void aThresholdIsReportedOnceInEachWindow(Kind kind) {
        start(kind, "rate=10/month", "cycle-start=#date", "notify-at=80%, 100%");
        for (int month = 0; month < 2; month++) {
            charge(0, 7);
            assertThat(reported).isEmpty();
            charge(1, 1);
            assertThat(reported).containsExactly(80);

            charge(2, -3);
            charge(2, 3);
            now(plan(0).resetAsync(KEY));
            charge(0, 9);
            network.set(Fault.AWAY);
            charge(1, -2);
            charge(2, 2);
            network.set(Fault.NONE);
            time.advance(5 * SECOND);
            assertThat(reported).containsExactly(80);

            charge(2, 1);
            charge(0, 5);
            assertThat(reported).containsExactly(80, 100);
            reported.clear();
            time.clock.advance(ofDays(31));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "CLUSTER"})
    void aPlanThatIsUsedUpDuringAnOutageIsReportedAfterIt(Kind kind) {
        start(kind, "rate=9/month", "cycle-start=#date", "notify-at=80%");
        network.set(Fault.AWAY);
        for (int instance = 0; instance < 3; instance++) {
            assertThat(now(plan(instance, THE_15TH).tryAcquireAsync(KEY, 3)).allowed())
                    .isTrue();
        }
        time.advance(5 * SECOND);
        assertThat(reported).isEmpty();
        network.set(Fault.NONE);
        time.advance(5 * SECOND);
        assertThat(reported).containsExactly(80);
    }

    @Test
    void anInstancesEstimateDuringAnOutageReportsNothing() {
        start(Kind.REDIS, "rate=9/month", "cycle-start=#date", "notify-at=80%");
        network.set(Fault.AWAY);
        assertThat(now(plan(0, THE_15TH).tryAcquireAsync(KEY, 3)).remaining()).isZero();
        network.set(Fault.NONE);
        time.advance(5 * SECOND);
        assertThat(reported).isEmpty();
        charge(1, 5);
        assertThat(reported).containsExactly(80);
    }

    @ParameterizedTest
    @EnumSource
    void aCallThatEndsInTheNextWindowLeavesItsReportAlone(Kind kind) {
        start(kind, "rate=10/1h", "algo=fixed-window", "cost=#cost", "refund-if=status == 304", "notify-at=80%");
        Permit permit = begin(0, 9);
        time.clock.advance(ofHours(1));
        permit.settle(new Outcome(null, null, 200, false));
        time.advance(5 * SECOND);
        assertThat(reported).isEmpty();
        charge(1, 8);
        assertThat(reported).containsExactly(80);
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, 65", "sliding-window, 70", "token-bucket, 65", "token-bucket, 70", "fixed-window, 70"})
    void callsThatEndTogetherReportAThresholdOnce(String algorithm, int before) {
        for (Kind kind : Kind.values()) {
            start(kind, "rate=100/1h", "algo=" + algorithm, "cost=#cost", "refund-if=status == 304", "notify-at=80%");
            charge(0, before);
            List<Permit> calls = List.of(begin(0, 10), begin(1, 10));
            network.roundTrip = 1000;
            calls.forEach(call -> call.settle(new Outcome(null, null, 200, false)));
            time.advance(5 * SECOND);

            assertThat(reported).as("%s", kind).containsExactly(80);
            reported.clear();
            stopInstances();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRiseThatALimiterHasReportedIsNotReportedByTheNextCall(Kind kind) {
        start(kind, "rate=100/1h", "cost=#cost", "refund-if=status == 304", "notify-at=80%");
        charge(0, 80);
        begin(1, 10).settle(new Outcome(null, null, 200, false));
        time.advance(5 * SECOND);

        assertThat(reported).containsExactly(80);
    }

    @ParameterizedTest
    @EnumSource
    void aReservationFromTheWindowBeforeHidesNoThreshold(Kind kind) {
        start(kind, "rate=10/1h", "algo=fixed-window", "cost=#cost", "refund-if=status == 304", "notify-at=100%");
        time.clock.set(Instant.parse("2028-01-20T00:59:59Z"));
        Permit earlier = begin(0, 2);
        time.advance(2 * SECOND);
        begin(1, 10).settle(new Outcome(null, null, 200, false));
        time.advance(SECOND);
        earlier.settle(new Outcome(null, null, 304, false));
        time.advance(5 * SECOND);

        assertThat(reported).containsExactly(100);
    }

    @ParameterizedTest
    @EnumSource
    void aChargeWithoutADateIsReportedForTheKeysOwnWindow(Kind kind) {
        time.clock.set(Instant.parse("2028-01-20T00:00:00Z"));
        start(kind, "rate=10/month", "cycle-start=#date", "notify-at=80%");
        charge(0, 1);
        now(plan(1).adjustAsync(KEY, 7));
        time.clock.set(Instant.parse("2028-02-10T00:00:00Z"));
        now(plan(2).adjustAsync(KEY, 1));
        assertThat(reported).containsExactly(80);

        time.clock.set(Instant.parse("2028-02-15T00:00:00Z"));
        charge(0, 1);
        now(plan(1).adjustAsync(KEY, 7));
        assertThat(reported).containsExactly(80, 80);
    }

    /** Four permits are taken on the hour, and eleven more after 12 s. A bucket frees one every 6 s. */
    @ParameterizedTest
    @CsvSource({
        "sliding-window, 60, 15, 60, 60",
        "fixed-window,   60, 15, 48, 48",
        "token-bucket,   24, 13, 24, 78",
        "leaky-bucket,   24, 13, 24, 78"
    })
    void aDecisionShowsADebtAndWhenItEnds(String algorithm, int firstReset, int used, int retry, int reset) {
        for (Kind kind : Kind.values()) {
            time.clock.set(Instant.parse("2028-01-02T00:00:00Z"));
            start(kind, "algo=" + algorithm, "rate=10/1m", algorithm.endsWith("bucket") ? "burst=10" : "shadow=false");
            assertThat(now(plan(0).tryAcquireAsync(KEY, 4)))
                    .isEqualTo(new Decision(true, 6, ZERO, 10, 4, ofSeconds(firstReset)));
            time.clock.advance(ofSeconds(12));
            assertThat(now(plan(1).adjustAsync(KEY, 11)))
                    .isEqualTo(new Decision(true, 0, ZERO, 10, used, ofSeconds(reset)));
            Decision inDebt = new Decision(false, 0, ofSeconds(retry), 10, used, ofSeconds(reset));
            assertThat(now(plan(2).peekAsync(KEY))).isEqualTo(inDebt);
            assertThat(now(plan(2).tryAcquireAsync(KEY))).isEqualTo(inDebt);
            time.clock.advance(ofSeconds(reset));
            assertThat(now(plan(0).peekAsync(KEY)).used()).isZero();
            stopInstances();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBlockedKeyShowsWhatItUsedAndWhenTheBlockEnds(Kind kind) {
        start(kind, "rate=10/1m", "block-for=1h");
        now(plan(0).tryAcquireAsync(KEY, 10));
        assertThat(now(plan(1).peekAsync(KEY))).isEqualTo(new Decision(false, 0, ofHours(1), 10, 10, ofHours(1)));
    }

    private void start(Kind kind, String... attributes) {
        Map<String, String> properties = new TreeMap<>(Map.of("sluice.limits.plan.key", "#user"));
        for (String attribute : attributes) {
            String[] parts = attribute.split("=", 2);
            properties.put("sluice.limits.plan." + parts[0], parts[1]);
        }
        SluiceListener listener = new SluiceListener() {
            @Override
            public void onThreshold(String name, String key, int percent) {
                reported.add(name.equals("plan") && key.equals(KEY) ? percent : -1);
            }
        };
        String namespace = UUID.randomUUID().toString();
        Store memory = new MemoryStore(time.clock, MemoryBudget.ofKeys(1000));
        network = servers.network(time, kind == Kind.CLUSTER);
        network.roundTrip = 0;
        network.instantly(() -> {
            while (fleet.size() < 3) {
                Store store = kind == Kind.MEMORY ? memory : Instance.redis(network, time, namespace, 3);
                fleet.add(new Instance(store, time, List.of("plan"), false, properties, listener));
            }
        });
    }

    private Limiter plan(int instance) {
        return fleet.get(instance).limiter("plan");
    }

    private Limiter plan(int instance, LocalDate date) {
        return plan(instance).cycleStart(date);
    }

    private Permit begin(int instance, int cost) {
        return (Permit) now(fleet.get(instance).call(new Request("/", KEY, cost, null, null)))
                .get(0);
    }

    private void charge(int instance, long permits) {
        now(plan(instance, THE_15TH).adjustAsync(KEY, permits));
    }

    /** The answer, which takes no time. */
    private <T> T now(CompletionStage<T> answer) {
        time.advance(0);
        assertThat(answer).isCompleted();
        return answer.toCompletableFuture().join();
    }
}
