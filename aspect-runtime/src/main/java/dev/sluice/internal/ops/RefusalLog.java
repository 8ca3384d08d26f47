package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.LimitCounters.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Logs new refusals from the counters, at most once every ten seconds. Confined to the periodic task's thread. */
public final class RefusalLog {

    private static final Log log = LogFactory.getLog(RefusalLog.class);
    private static final long PAUSE = TimeUnit.SECONDS.toNanos(10);
    private static final int MOST_NAMED = 10;

    private static final Map<Result, String> REASONS = Map.of(
            Result.REFUSED, "over the limit ",
            Result.SHADOW_REFUSED, "let through though over the shadow limit ",
            Result.MISSING_KEY, "without a key for the limit ",
            Result.INVALID_COST, "with an invalid cost for the limit ",
            Result.UNAVAILABLE, "while the store could not check the limit ");

    private final Planner planner;
    private final BreakerRegistry breakers;
    private final LongSupplier nanos;
    private Map<String, Long> logged = Map.of();
    private long lateTiers;
    private long nextLine;

    public RefusalLog(Planner planner, BreakerRegistry breakers, LongSupplier nanos) {
        this.planner = planner;
        this.breakers = breakers;
        this.nanos = nanos;
        this.nextLine = nanos.getAsLong();
    }

    public void tick() {
        if (nanos.getAsLong() - nextLine < 0) {
            return;
        }
        warnOfLateTiers();
        Map<String, Long> counts = counts();
        List<Map.Entry<String, Long>> increases = counts.entrySet().stream()
                .map(count -> Map.entry(count.getKey(), count.getValue() - logged.getOrDefault(count.getKey(), 0L)))
                .filter(count -> count.getValue() > 0)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .toList();
        logged = counts;
        if (!increases.isEmpty()) {
            nextLine = nanos.getAsLong() + PAUSE;
            String rest = increases.size() > MOST_NAMED
                    ? "; fewer for " + (increases.size() - MOST_NAMED) + " other reasons"
                    : "";
            log.info(TextParser.oneLine(increases.stream()
                    .limit(MOST_NAMED)
                    .map(count -> count.getValue() + " " + count.getKey())
                    .collect(Collectors.joining("; ", "Calls refused: ", rest))));
        }
    }

    private void warnOfLateTiers() {
        long total = planner.plan().limits().values().stream()
                .mapToLong(limit -> limit.counters().lateTiers())
                .sum();
        if (total > lateTiers) {
            nextLine = nanos.getAsLong() + PAUSE;
            log.warn((total - lateTiers) + " calls got the plain rate, since their tier was not known within a second");
        }
        lateTiers = total;
    }

    private Map<String, Long> counts() {
        Map<String, Long> counts = new HashMap<>();
        for (PlannedLimit limit : planner.plan().limits().values()) {
            REASONS.forEach((result, reason) ->
                    put(counts, reason, limit.rule().name(), limit.counters().calls(result)));
        }
        for (Breaker breaker : breakers.all()) {
            put(counts, "by the open breaker ", breaker.name(), breaker.refusedOpen());
            put(counts, "with too many in flight for the breaker ", breaker.name(), breaker.refusedFull());
        }
        return counts;
    }

    private static void put(Map<String, Long> counts, String reason, String name, long count) {
        if (count > 0) {
            counts.put(reason + name, count);
        }
    }
}
