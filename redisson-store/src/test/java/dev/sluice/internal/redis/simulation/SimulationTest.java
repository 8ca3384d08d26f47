package dev.sluice.internal.redis.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Every feature together with every other. {@code -Dsimulation.minutes=10} goes on with fresh seeds for so long, and
 * {@code -Dsimulation.seed=…} repeats one.
 */
class SimulationTest {
    private static final int FIXED_SEEDS = 24;
    private static final int LEASE_SEEDS = 30;

    /** Seeds that reach rare paths, such as a slow Redis under a crowd, or a write-back that fails halfway. */
    private static final long[] RARE_SEEDS = {54, 80, 83, 95, 123, 5923684248318942468L};

    @Test
    void everyCallGetsWhatTheModelAllows() throws IOException {
        Long only = Long.getLong("simulation.seed");
        Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("simulation.minutes", 0)));
        LongStream fresh = new Random()
                .longs(0, Long.MAX_VALUE)
                .takeWhile(seed -> Instant.now().isBefore(end));
        int runs = 0;
        try (Servers servers = new Servers()) {
            for (long fixed : only != null
                    ? new long[] {only}
                    : LongStream.concat(LongStream.range(0, FIXED_SEEDS), LongStream.of(RARE_SEEDS))
                            .toArray()) {
                check(fixed, servers);
                runs++;
            }
            for (var seeds = fresh.iterator(); seeds.hasNext(); runs++) {
                check(seeds.nextLong(), servers);
            }
        }
        System.out.println("The simulation found nothing in " + runs + " runs");
    }

    @Test
    void leasesAdmitNoMoreAndNoFewer() throws IOException {
        Long only = Long.getLong("simulation.seed");
        Instant end = Instant.now().plus(Duration.ofMinutes(Long.getLong("simulation.minutes", 0)));
        long leasedCalls = 0;
        long seed = only != null ? only : 0;
        try (Servers servers = new Servers()) {
            do {
                LeaseSimulation simulation = new LeaseSimulation(seed, servers);
                assertThat(simulation.run())
                        .as("With -Dsimulation.seed=" + seed)
                        .isEmpty();
                leasedCalls += simulation.leasedCalls;
            } while (only == null && (++seed < LEASE_SEEDS || Instant.now().isBefore(end)));
        }
        System.out.println("Up to seed " + seed + ", leases paid for " + leasedCalls + " calls");
        assertThat(leasedCalls).isPositive();
    }

    private static void check(long seed, Servers servers) {
        Optional<String> fault = new Simulation(seed, servers).run();

        assertThat(fault.isPresent())
                .withFailMessage(() -> "With -Dsimulation.seed=" + seed + "\n" + fault.orElseThrow())
                .isFalse();
    }
}
