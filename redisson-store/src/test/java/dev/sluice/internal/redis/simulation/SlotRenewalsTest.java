package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.redis.simulation.SlotFleet.MOMENT;
import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.redis.CappedMethod;
import dev.sluice.internal.redis.simulation.Network.Fault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What time, a killed instance and each fault of Redis do to the slots of {@code concurrent}. */
@Tag("slow")
class SlotRenewalsTest {

    private static final String ANN = "ann";
    private static Servers servers;

    private SlotFleet fleet;

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @AfterEach
    void stopInstances() {
        fleet.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFreedSlotIsUsableAtOnceOnAnotherInstance(boolean sharded) {
        start(sharded, 2);
        List<Permit> first = admit(0, 1);
        assertThat(admit(1, 2)).hasSize(1);
        assertThat(((Refusal) fleet.call(2, ANN)).exception())
                .isInstanceOfSatisfying(
                        RateLimitExceededException.class,
                        refusal -> assertThat(refusal.retryAfter()).isEqualTo(Duration.ofSeconds(1)));
        assertThat(fleet.admit(2, "bob", 3)).hasSize(2);

        fleet.end(first);
        assertThat(admit(2, 2)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 20_000})
    void aRequestThatOvertakesTheReleaseOfItsSlotPasses(int micros) {
        start(false, 1);
        List<Permit> ending = admit(0, 1);
        PendingAdmission next = fleet.instances.get(1).begin(ANN);
        PendingAdmission oneTooMany = fleet.instances.get(1).begin(ANN);
        fleet.time.advance(micros);
        fleet.end(ending);

        fleet.await(next.decision());
        assertThat(next.conclude()).isInstanceOf(Permit.class);
        assertThat(oneTooMany.conclude()).isInstanceOf(Refusal.class);
    }

    @Test
    void itAlsoPassesBesideALimitThatWaits() {
        start(false, 1, "limits.all.concurrent=1", "limits.all.max-wait=1s");
        List<Permit> ending = admit(0, 1);
        PendingAdmission next = fleet.instances.get(1).begin(ANN);
        fleet.time.advance(1000);
        fleet.end(ending);

        fleet.await(next.decision());
        assertThat(next.conclude()).isInstanceOf(Permit.class);
    }

    @Test
    void aFloodAgainstALargeCapIsRefusedAtOnce() {
        start(false, 100);
        admit(0, 100);
        List<PendingAdmission> calls = Stream.generate(
                        () -> fleet.instances.get(1).begin(ANN))
                .limit(100)
                .toList();
        fleet.time.advance(MOMENT);
        assertThat(calls).filteredOn(call -> !call.isDecided()).hasSize(16);
    }

    /** Of ten requests that find both slots taken. */
    @ParameterizedTest
    @CsvSource({"enabled=true, 2", "max-wait=0s, 0", "shadow=true, 0", "rate=2/1h, 0", "rate=2/s, 0"})
    void onlyRequestsThatAReleaseCouldHelpAreRetried(String setting, int retried) {
        start(false, 2, "limits.exports." + setting);
        admit(0, 2);
        for (int flood = 0; flood < 2; flood++) {
            List<PendingAdmission> calls = Stream.generate(
                            () -> fleet.instances.get(1).begin(ANN))
                    .limit(10)
                    .toList();
            fleet.time.advance(MOMENT);
            assertThat(calls).filteredOn(call -> !call.isDecided()).hasSize(retried);

            fleet.time.advance(2 * MOMENT);
            assertThat(calls).allMatch(PendingAdmission::isDecided);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongCallKeepsItsSlotThroughManyRenewals(boolean sharded) {
        start(sharded, 2);
        List<Permit> streams = admit(0, 2);
        for (int i = 0; i < 40; i++) {
            fleet.time.advance(SECOND);
            assertThat(admit(1, 1)).isEmpty();
            assertThat(slots()).isEqualTo(2);
        }
        assertThat(fleet.renewalTimers()).isEqualTo(2);

        fleet.end(streams);
        assertNoneHeld();
    }

    /** A renewal begins 2 s after the admission, and its round trip takes 1 ms. */
    @ParameterizedTest
    @ValueSource(longs = {-1, 0, 250, 750, 1000})
    void aCallThatEndsDuringItsRenewalFreesItsOwnSlotOnly(long offset) {
        start(false, 2);
        admit(1, 1);
        List<Permit> call = admit(0, 1);
        fleet.time.advance(2 * SECOND + offset);
        fleet.end(call);
        assertThat(slots()).isEqualTo(1);
        assertThat(fleet.renewalTimers()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKilledInstancesSlotsAreBackEightSecondsAfterTheirLastRenewal(boolean sharded) {
        start(sharded, 2, "limits.exports.max-wait=0s");
        admit(0, 2);
        fleet.time.advance(2 * SECOND + MOMENT);
        kill(0);

        fleet.time.advance(8 * SECOND - 2 * MOMENT);
        assertThat(admit(1, 1)).isEmpty();
        fleet.time.advance(2 * MOMENT);
        assertThat(admit(1, 3)).hasSize(2);
    }

    @Test
    void aRedisThatRestartsEmptyHasTheSlotsAgainAtTheNextRenewal() {
        start(false, 2);
        List<Permit> calls = admit(0, 2);
        fleet.networks.get(0).client().getKeys().flushall();
        assertThat(slots()).isZero();
        assertThat(admit(0, 1)).as("the holder, which counts its own").isEmpty();
        fleet.time.advance(MOMENT);
        assertThat(slots()).isZero();

        fleet.time.advance(2 * SECOND);
        assertThat(slots()).isEqualTo(2);
        fleet.end(calls);
        assertNoneHeld();
    }

    @Test
    void theSlotOfAnAdmissionWhoseReplyIsLostExpires() {
        start(false, 2);
        fleet.networks.get(0).set(Fault.SILENT);
        List<Permit> call = admit(0, 1);
        assertThat(call).hasSize(1);
        fleet.set(Fault.NONE);
        fleet.time.advance(2 * SECOND);
        assertThat(slots())
                .as("the call's slot, and the one that it never heard of")
                .isEqualTo(2);

        fleet.time.advance(6 * SECOND);
        assertThat(slots()).isEqualTo(1);
        fleet.end(call);
        assertNoneHeld();
    }

    @Test
    void theSlotOfARenewalWhoseReplyIsLostExpires() {
        start(false, 2);
        List<Permit> call = admit(0, 1);
        fleet.time.advance(2 * SECOND - 1);
        fleet.networks.get(0).set(Fault.SILENT);
        fleet.time.advance(MOMENT);
        fleet.set(Fault.NONE);
        fleet.time.advance(2 * SECOND);
        assertThat(slots()).isEqualTo(2);

        fleet.time.advance(6 * SECOND);
        assertThat(slots()).isEqualTo(1);
        fleet.end(call);
        assertNoneHeld();
    }

    @ParameterizedTest
    @CsvSource({"local, AWAY, 2", "local, FULL, 2", "local, SILENT, 2", "allow, AWAY, 9", "deny, AWAY, 0"})
    void anOutageAdmitsWhatThePolicySaysAndRecordsItAfterwards(String policy, Fault fault, int each) {
        start(false, 5, "limits.exports.on-store-failure=" + policy);
        fleet.set(fault);
        fleet.time.advance(2 * SECOND);
        List<Permit> calls = new ArrayList<>();
        for (int instance = 0; instance < 3; instance++) {
            fleet.end(admit(instance, 9));
            List<Permit> own = admit(instance, 9);
            assertThat(own).hasSize(each);
            calls.addAll(own);
        }
        fleet.time.advance(10 * SECOND);

        fleet.set(Fault.NONE);
        fleet.time.advance(fault == Fault.SILENT ? 2 * SECOND : SECOND / 2);
        assertThat(slots()).isEqualTo(3L * each);
        fleet.end(calls);
        fleet.time.advance(SECOND);
        assertNoneHeld();
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "allow", "deny"})
    void aShortOutageKeepsTheSlotsOfRunningCallsAndDeliversReleasesLate(String policy) {
        start(false, 2, "limits.exports.on-store-failure=" + policy);
        List<Permit> ending = admit(0, 1);
        List<Permit> lasting = admit(1, 1);
        fleet.set(Fault.AWAY);
        fleet.time.advance(3 * SECOND);
        fleet.end(ending);

        fleet.set(Fault.NONE);
        fleet.time.advance(2 * SECOND);
        assertThat(slots()).isEqualTo(1);
        fleet.end(lasting);
        assertNoneHeld();
    }

    @Test
    void aCallThatAnOutageRefusesASlotStartsNoBlockOfAnotherLimit() {
        start(false, 1, "limits.tries.rate=2/15m", "limits.tries.block-for=1h");
        fleet.set(Fault.AWAY);
        fleet.time.advance(2 * SECOND);
        List<Permit> running = admit(0, 1);
        assertThat(admit(0, 1)).isEmpty();

        fleet.end(running);
        assertThat(admit(0, 1)).hasSize(1);
    }

    @Test
    void aCallThatAnOutageRefusesASlotIsNotChargedItsRate() {
        start(false, 2, "limits.exports.rate=30/1h");
        fleet.set(Fault.AWAY);
        fleet.time.advance(2 * SECOND);
        fleet.end(admit(0, 5));

        fleet.set(Fault.NONE);
        fleet.time.advance(3 * SECOND);
        CappedMethod other = fleet.instances.get(1);
        assertThat(fleet.await(other.used(other.quota("exports"), ANN))).isEqualTo(1);
    }

    @Test
    void aCallWaitsForASlotThatAnotherInstanceFrees() {
        start(false, 2, "limits.exports.max-wait=3s");
        List<Permit> running = admit(0, 2);
        PendingAdmission first = fleet.instances.get(1).begin(ANN);
        PendingAdmission second = fleet.instances.get(1).begin(ANN);
        fleet.time.advance(2 * SECOND);
        assertThat(first.isDecided()).isFalse();

        fleet.end(running.subList(0, 1));
        fleet.time.advance(SECOND / 10);
        assertThat(first.isDecided()).isTrue();
        assertThat(first.conclude()).isInstanceOf(Permit.class);

        fleet.time.advance(SECOND * 88 / 100);
        assertThat(second.isDecided()).isFalse();
        fleet.time.advance(2 * MOMENT);
        assertThat(second.isDecided()).isTrue();
        assertThat(((Refusal) second.conclude()).exception().retryAfter()).isEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void aQueueTakesManyFreedSlotsInAFewRoundTrips() {
        start(false, 200, "limits.exports.max-wait=10s");
        List<Permit> running = admit(0, 200);
        List<PendingAdmission> waiting = Stream.generate(
                        () -> fleet.instances.get(1).begin(ANN))
                .limit(201)
                .toList();
        fleet.time.advance(MOMENT);
        fleet.networks.get(1).roundTrip = 4000;

        fleet.end(running);
        fleet.time.advance(SECOND / 10);
        assertThat(waiting.subList(0, 200)).allMatch(call -> call.isDecided() && call.conclude() instanceof Permit);
        assertThat(waiting.get(200).isDecided()).isFalse();
    }

    /** From 100 slots on, Redis keeps those of about the same age in one entry. */
    @ParameterizedTest
    @ValueSource(ints = {99, 100, 101, 500})
    void manySlotsOfDifferentAgesAreCountedExactly(int concurrent) {
        start(false, concurrent);
        List<List<Permit>> own = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < concurrent; i++) {
            own.get(i % 3).addAll(admit(i % 3, 1));
            fleet.time.advance(3000);
        }
        fleet.time.advance(9 * SECOND);
        assertThat(slots()).isEqualTo(concurrent);
        assertThat(admit(1, 1)).isEmpty();

        kill(0);
        fleet.time.advance(8 * SECOND + SECOND / 10);
        assertThat(slots()).isEqualTo(concurrent - own.get(0).size());
        fleet.end(own.get(1));
        assertThat(slots()).isEqualTo(own.get(2).size());
        fleet.end(own.get(2));
        assertThat(admit(1, concurrent + 1)).hasSize(concurrent);
    }

    private void start(boolean sharded, int concurrent, String... more) {
        fleet = new SlotFleet(
                servers,
                sharded,
                Stream.concat(
                                Stream.of("limits.exports.concurrent=" + concurrent, "limits.exports.key=#user"),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private List<Permit> admit(int instance, int calls) {
        return fleet.admit(instance, ANN, calls);
    }

    private void kill(int instance) {
        fleet.networks.get(instance).set(Fault.AWAY);
        fleet.instances.get(instance).close();
    }

    /** As the last instance sees them. */
    private long slots() {
        return fleet.slots(2, "exports", ANN);
    }

    private void assertNoneHeld() {
        fleet.assertNoneHeld("exports", List.of(ANN));
    }
}
