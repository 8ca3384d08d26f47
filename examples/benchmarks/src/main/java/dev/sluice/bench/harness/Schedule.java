package dev.sluice.bench.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The order and length of a race's heats. Everyone warms up on every workload before anything counts. Then the
 * contenders take turns, so that a slow spell of the machine falls on all of them.
 */
public record Schedule(Duration warmUp, Duration heat, int rounds) {

    public static final Schedule FULL = new Schedule(Duration.ofMillis(2000), Duration.ofMillis(1200), 5);
    public static final Schedule SHORT = new Schedule(Duration.ofMillis(700), Duration.ofMillis(700), 1);

    /** One contender's turn at one workload. It throws if the answers were wrong, and has no scores if the contender cannot take part. */
    public interface Heat<W, C> {
        List<Score> run(W workload, C contender, Duration length);
    }

    /** @param contenders Sluice, then its peers */
    public <W, C extends Contender> Scoreboard run(List<W> workloads, List<C> contenders, Heat<W, C> heat) {
        var board = new Scoreboard(contenders.stream().map(Contender::name).toList());
        List<C> order = new ArrayList<>(contenders);
        for (int round = 0; round <= rounds; round++) {
            boolean warming = round == 0;
            System.err.println(warming ? "Warming up" : "Round " + round + " of " + rounds);
            for (W workload : workloads) {
                for (C contender : order) {
                    List<Score> scores = heat.run(workload, contender, warming ? warmUp : this.heat);
                    if (!scores.isEmpty()) {
                        // Nobody pays for another's garbage.
                        System.gc();
                    }
                    if (!warming) {
                        scores.forEach(score -> board.add(contender.name(), score));
                    }
                }
            }
            Collections.rotate(order, 1);
        }
        return board;
    }

    /** Servers take far longer to warm up, and wrk counts in whole seconds. */
    public Schedule forServers() {
        return new Schedule(Duration.ofSeconds(rounds == 1 ? 10 : 16), Duration.ofSeconds(3), rounds);
    }

    /** With Redis and the clients on the same cores, the compiler gets little time. */
    public Schedule forRedis() {
        return rounds == 1 ? this : new Schedule(Duration.ofSeconds(5), heat, rounds);
    }

    /** How to read the table. */
    public String describe() {
        return rounds == 1
                ? "One short heat each, barely warm: this shows that the race runs, and any lead may be reversed."
                : "Medians of " + rounds + " heats, ± half their range.";
    }
}
