package dev.sluice.bench;

import static java.util.Map.entry;

import dev.sluice.bench.harness.Machine;
import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.http.GatewayRace;
import dev.sluice.bench.http.MvcRace;
import dev.sluice.bench.http.PathRace;
import dev.sluice.bench.http.RouteRace;
import dev.sluice.bench.methods.LimiterRace;
import dev.sluice.bench.methods.MethodRace;
import dev.sluice.bench.plot.AlgorithmPlot;
import dev.sluice.bench.plot.LeadChart;
import dev.sluice.bench.startup.StartUpRace;
import dev.sluice.bench.store.QuotaRace;
import dev.sluice.bench.store.StoreRace;
import dev.sluice.bench.store.WidthRace;
import dev.sluice.bench.tokens.TokenRace;
import dev.sluice.bench.tokens.Trace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;

/** The command line of {@code bin/bench}. */
public final class Bench {

    /** Each race returns its report, in Markdown. */
    private static final Map<String, Function<Schedule, String>> RACES = Map.ofEntries(
            entry("hot-keys", described(schedule -> StoreRace.hotKeys(schedule.forRedis()))),
            entry("cold-keys", described(schedule -> StoreRace.coldKeys(schedule.forRedis()))),
            entry("quota", described(QuotaRace::run)),
            entry("limiter", described(LimiterRace::run)),
            entry("methods", described(MethodRace::run)),
            entry("gateway", described(GatewayRace::run)),
            entry("paths", described(PathRace::run)),
            entry("routes", described(RouteRace::run)),
            entry("mvc", described(MvcRace::run)),
            entry("width", described(WidthRace::run)),
            entry("start-up", described(StartUpRace::run)),
            entry(
                    "chart",
                    schedule -> LeadChart.write(Path.of("docs/performance.md"), Path.of("docs/performance.svg"))),
            entry("algorithms", schedule -> AlgorithmPlot.write(Path.of("docs/algorithms.svg"))));

    private Bench() {}

    public static void main(String[] args) {
        List<String> words = new ArrayList<>(List.of(args));
        Schedule schedule = words.remove("--short") ? Schedule.SHORT : Schedule.FULL;
        Function<Schedule, String> race = words.size() == 1 ? RACES.get(words.get(0)) : null;
        if (words.size() == 2 && words.get(0).equals("tokens")) {
            race = length -> TokenRace.run(Trace.read(Path.of(words.get(1))), length);
        } else if (words.equals(List.of("tokens")) && schedule.equals(Schedule.SHORT)) {
            race = length -> TokenRace.run(Trace.synthetic(), length);
        }
        if (race == null) {
            System.err.println("Usage: bin/bench " + String.join("|", new TreeSet<>(RACES.keySet())) + " [--short]");
            System.err.println("       bin/bench tokens <trace.csv>|--short");
            System.exit(2);
        } else {
            // A race that is interrupted must not leave its servers running.
            Runtime.getRuntime().addShutdownHook(new Thread(Bench::stopServers));
            System.out.println(race.apply(schedule));
            // Some peers leave threads behind.
            System.exit(0);
        }
    }

    private static Function<Schedule, String> described(Function<Schedule, String> race) {
        return schedule -> race.apply(schedule) + "\n\n" + schedule.describe() + " " + Machine.describe() + ".";
    }

    private static void stopServers() {
        ProcessHandle.current().children().forEach(ProcessHandle::destroy);
    }
}
