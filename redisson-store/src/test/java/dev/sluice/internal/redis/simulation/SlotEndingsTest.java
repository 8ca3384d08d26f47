package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.redis.simulation.Network.Fault;
import dev.sluice.internal.store.Quota;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * 100,000 seeded calls that end in every way leave no slot held. They come in rounds shorter than a lease, and the
 * slots are counted after each, so a slot that is gone was released and has not merely expired.
 */
@Tag("slow")
class SlotEndingsTest {

    private static final int ROUNDS = 10;
    private static final int STEPS = 50;
    private static final int CALLS_IN_A_STEP = 200;
    private static final long STEP = 40_000;
    private static final List<String> LIMITS = List.of("plain", "waiting", "paced");
    private static final Outcome FAILURE = new Outcome(null, new IllegalStateException("down"), 500, false);

    enum Ending {
        RETURNED,
        FAILED,
        CANCELLED,
        /** The work goes on after its timeout, and keeps the slot. */
        TIMED_OUT,
        ABANDONED_AT_ONCE,
        /** In a queue, in a leaky bucket's turn, or with a verdict that nobody has read. */
        ABANDONED_LATER
    }

    private final Random random = new Random(15);
    private final Map<String, Integer> running = new HashMap<>();
    private final Map<String, Integer> seen = new TreeMap<>();
    private SlotFleet fleet;
    private boolean redisStaysUp;

    @Test
    void noSlotIsLeftHeld() throws IOException {
        try (Servers servers = new Servers();
                SlotFleet started = new SlotFleet(servers, false, properties())) {
            fleet = started;
            for (int round = 0; round < ROUNDS; round++) {
                play(round == 3 ? Fault.AWAY : round == 6 ? Fault.SILENT : Fault.NONE);
            }
        }
        assertThat(seen.values().stream().mapToInt(Integer::intValue).sum()).isEqualTo(100_000);
        assertThat(seen.keySet())
                .containsExactlyInAnyOrder(
                        "RETURNED",
                        "FAILED",
                        "CANCELLED",
                        "TIMED_OUT",
                        "abandoned at once",
                        "abandoned when decided",
                        "abandoned while plain",
                        "abandoned while waiting",
                        "abandoned while paced",
                        "RateLimitExceededException",
                        "CircuitOpenException",
                        "CapacityExceededException");
        assertThat(seen)
                .allSatisfy((ending, calls) -> assertThat(calls).as(ending).isGreaterThan(100));
    }

    private static String[] properties() {
        List<String> properties = new ArrayList<>(List.of(
                "limits.waiting.max-wait=100ms",
                "limits.paced.algo=leaky-bucket",
                "limits.paced.rate=10/s",
                "breakers.backend.failure-rate=85",
                "breakers.backend.open-for=30ms",
                "breakers.backend.max-concurrent=60"));
        for (String limit : LIMITS) {
            properties.add("limits.%s.concurrent=2".formatted(limit));
            properties.add("limits.%s.key=#user".formatted(limit));
            properties.add("limits.%1$s.condition=#user.startsWith('%1$s')".formatted(limit));
        }
        return properties.toArray(String[]::new);
    }

    /** The limits that make calls wait have few users, so that queues form. */
    private static int userCount(String limit) {
        return limit.equals("plain") ? 200 : 10;
    }

    private static List<String> users(String limit) {
        return IntStream.range(0, userCount(limit)).mapToObj(i -> limit + i).toList();
    }

    private void play(Fault fault) {
        redisStaysUp = fault == Fault.NONE;
        for (int step = 0; step < STEPS; step++) {
            fleet.set(step >= 10 && step < 40 ? fault : Fault.NONE);
            for (int i = 0; i < CALLS_IN_A_STEP; i++) {
                String limit = i % 2 == 0 ? "plain" : LIMITS.get(random.nextInt(LIMITS.size()));
                call(limit + random.nextInt(userCount(limit)));
            }
            fleet.time.advance(STEP);
        }
        // Only a slot whose reply was lost has to expire, since nobody has its receipt.
        fleet.time.advance(fault == Fault.SILENT ? Quota.SLOT_LIFE + 2 * SECOND : 4 * SECOND);
        assertThat(running.values()).containsOnly(0);
        LIMITS.forEach(limit -> fleet.assertNoneHeld(limit, users(limit)));
    }

    private void call(String user) {
        PendingAdmission pending = fleet.instances.get(random.nextInt(3)).begin(user);
        Ending ending = Ending.values()[random.nextInt(Ending.values().length)];
        // A few calls last beyond a renewal.
        long duration = random.nextInt(400) == 0 ? 55 * STEP : random.nextInt(3) * STEP;
        if (ending == Ending.ABANDONED_AT_ONCE) {
            count("abandoned at once");
            pending.abandon();
        } else if (ending == Ending.ABANDONED_LATER) {
            fleet.time.after(STEP, () -> {
                count("abandoned " + (pending.isDecided() ? "when decided" : "while " + user.replaceAll("\\d", "")));
                pending.abandon();
            });
        } else {
            var unused = pending.decision()
                    .whenComplete((verdict, failure) -> fleet.time.after(0, () -> {
                        Admission admission = pending.conclude();
                        if (admission instanceof Permit permit) {
                            run(user, permit, ending, duration);
                        } else {
                            count(((Refusal) admission).exception().getClass().getSimpleName());
                        }
                    }));
        }
    }

    private void run(String user, Permit permit, Ending ending, long duration) {
        count(ending.name());
        int together = running.merge(user, 1, Integer::sum);
        if (redisStaysUp) {
            assertThat(together).isLessThanOrEqualTo(2);
        }
        Runnable end = switch (ending) {
            case FAILED -> () -> permit.settle(FAILURE);
            case CANCELLED -> permit::cancel;
            case TIMED_OUT -> {
                Runnable workEnded = permit.deferRelease();
                permit.settle(new Outcome(null, permit.timedOut(), 504, false));
                yield workEnded;
            }
            default -> () -> permit.settle(new Outcome(null, null, 200, false));
        };
        fleet.time.after(duration, () -> {
            running.merge(user, -1, Integer::sum);
            end.run();
        });
    }

    private void count(String what) {
        seen.merge(what, 1, Integer::sum);
    }
}
