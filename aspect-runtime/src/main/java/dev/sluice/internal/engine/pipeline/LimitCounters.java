package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Thread-safe counts of one limit's calls on this instance, which meters read. They survive a change of plan. */
public final class LimitCounters {

    /** A call that only another limit refused is not counted. */
    public enum Result {
        ALLOWED,
        REFUSED,
        SHADOW_REFUSED,
        MISSING_KEY,
        INVALID_COST,
        /** The store was unavailable under {@code on-store-failure: deny}, or too many calls were waiting for it. */
        UNAVAILABLE
    }

    private final Map<Result, LongAdder> calls = new EnumMap<>(Result.class);
    private final LongAdder waits = new LongAdder();
    private final LongAdder waitedMicros = new LongAdder();

    private final LongAdder lateTiers = new LongAdder();

    public LimitCounters() {
        for (Result result : Result.values()) {
            calls.put(result, new LongAdder());
        }
    }

    void count(Result result) {
        requireNonNull(calls.get(result)).increment();
    }

    void countWait(long micros) {
        waits.increment();
        waitedMicros.add(micros);
    }

    public long calls(Result result) {
        return requireNonNull(calls.get(result)).sum();
    }

    public long waits() {
        return waits.sum();
    }

    public long waitedMicros() {
        return waitedMicros.sum();
    }

    void countLateTier() {
        lateTiers.increment();
    }

    /** The calls that got the plain rate because their tier was not known in time. */
    public long lateTiers() {
        return lateTiers.sum();
    }
}
