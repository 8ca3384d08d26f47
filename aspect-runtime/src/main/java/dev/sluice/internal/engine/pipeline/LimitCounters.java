package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** What became of one limit's calls on this instance. It outlives plans, and meters only read it. */
public final class LimitCounters {

    /** A call that another limit refused is none of these. */
    public enum Fate {
        ALLOWED,
        REFUSED,
        /** Over a limit that only counts. */
        SHADOW_REFUSED,
        MISSING_KEY,
        INVALID_COST,
        /** The store was away, under {@code deny}, or too many calls were waiting for it. */
        UNAVAILABLE
    }

    private final Map<Fate, LongAdder> calls = new EnumMap<>(Fate.class);
    private final LongAdder waits = new LongAdder();
    private final LongAdder waitedMicros = new LongAdder();

    private final LongAdder lateTiers = new LongAdder();

    public LimitCounters() {
        for (Fate fate : Fate.values()) {
            calls.put(fate, new LongAdder());
        }
    }

    void count(Fate fate) {
        requireNonNull(calls.get(fate)).increment();
    }

    void countWait(long micros) {
        waits.increment();
        waitedMicros.add(micros);
    }

    public long calls(Fate fate) {
        return requireNonNull(calls.get(fate)).sum();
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
