package dev.sluice.internal.engine.breaker;

import java.util.concurrent.atomic.LongAdder;

/** The calls that a breaker has recorded. They are for meters, and cost less than Resilience4j's events. */
public record CallCounts(Count successful, Count failed) {

    CallCounts() {
        this(new Count(), new Count());
    }

    /** Counts nothing until it is started. */
    public static final class Count {
        private final LongAdder calls = new LongAdder();
        private final LongAdder nanos = new LongAdder();
        private volatile boolean started;

        private Count() {}

        public void start() {
            started = true;
        }

        public long calls() {
            return calls.sum();
        }

        public long nanos() {
            return nanos.sum();
        }

        void add(long duration) {
            if (started) {
                calls.increment();
                nanos.add(duration);
            }
        }
    }
}
