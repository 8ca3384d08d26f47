package dev.sluice.internal.engine.breaker;

import java.util.concurrent.atomic.LongAdder;

/** Thread-safe counts of the calls that a breaker has recorded, for meters. Cheaper than Resilience4j's events. */
public record MeteredCallTotals(Count successful, Count failed) {

    MeteredCallTotals() {
        this(new Count(), new Count());
    }

    /** Counts nothing until {@link #start} is called, so that calls pay for counting only if there is a meter. */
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
