package dev.sluice.internal.engine.breaker;

import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import dev.sluice.CallTimeoutException;
import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Caps the calls in flight, at a fixed number or at one that adapts to latency.
 *
 * <p>The Vegas algorithm raises the cap while latency stays near its lowest, and lowers it when calls queue. It is fed
 * the mean of a round of calls, as single calls vary too much. Under lasting overload it would never see the unloaded
 * latency again, so it is restarted periodically, from half the cap if calls were refused. If two cuts in a row do not
 * lower latency, calls have become slower rather than queued, so it is restarted from the cap before the cuts.
 *
 * <p>Slots are taken and released without a lock. This object's lock guards Vegas, the rounds and changes of the cap.
 */
public final class Bulkhead {

    private static final int FIRST_CAP = 20;
    private static final int MIN_ROUND_SAMPLES = 50;
    private static final int ROUNDS_PER_BASELINE = 60;

    private final BreakerSettings.Concurrency concurrency;
    private final LongSupplier clock;
    private volatile AtomicInteger inFlight = new AtomicInteger();
    private volatile int cap;
    private volatile boolean hasRefused;

    private Limit vegas;
    private int rounds;
    private int lastCap;
    private long lastMean;
    private int capBeforeCuts;
    private int ineffectiveCuts;
    private long roundStart;
    private long latencySum;
    private int samples;
    private int peak;
    private int timeouts;

    Bulkhead(BreakerSettings.Concurrency concurrency, LongSupplier clock) {
        this.clock = clock;
        this.concurrency = concurrency;
        this.cap = concurrency.adaptive() ? Math.min(FIRST_CAP, concurrency.max()) : concurrency.max();
        this.vegas = vegas(cap);
        this.roundStart = clock.getAsLong();
    }

    /** A slot, or null if all are taken. */
    public @Nullable Hold tryEnter() {
        AtomicInteger count = inFlight;
        for (int calls = count.get(); calls < cap; calls = count.get()) {
            if (count.compareAndSet(calls, calls + 1)) {
                return new Slot(count);
            }
        }
        hasRefused = true;
        return null;
    }

    /** Forgets the calls in flight. In a test, a call may never end. */
    void clear() {
        inFlight = new AtomicInteger();
    }

    private final class Slot implements Hold {

        private final long start = concurrency.adaptive() ? clock.getAsLong() : 0;
        private final AtomicInteger count;

        Slot(AtomicInteger count) {
            this.count = count;
        }

        /** Only successes and timeouts are samples. Other failures are often quick, and say nothing of load. */
        @Override
        public void settle(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos) {
            if (concurrency.adaptive() && (kind == Outcome.Kind.SUCCESS || cause instanceof CallTimeoutException)) {
                recordSample(start, nanos, cause != null);
            }
        }

        @Override
        public void release() {
            count.decrementAndGet();
        }
    }

    private synchronized void recordSample(long start, long latency, boolean timedOut) {
        if (start - roundStart < 0) {
            return;
        }
        latencySum += latency;
        timeouts += timedOut ? 1 : 0;
        peak = Math.max(peak, inFlight.get());
        if (++samples < Math.max(MIN_ROUND_SAMPLES, 2 * cap)) {
            return;
        }
        long mean = Math.max(1, latencySum / samples);
        ineffectiveCuts = cap < lastCap && mean > lastMean * 0.93 && timeouts == 0 ? ineffectiveCuts + 1 : 0;
        capBeforeCuts = cap < lastCap ? capBeforeCuts : cap;
        lastCap = cap;
        lastMean = mean;
        vegas.onSample(start, mean, peak, timeouts * 10 > samples);
        if (ineffectiveCuts == 2) {
            vegas = vegas(capBeforeCuts);
        } else if (++rounds % ROUNDS_PER_BASELINE == 0) {
            vegas = vegas(hasRefused ? Math.max(1, cap / 2) : cap);
            hasRefused = false;
        }
        cap = vegas.getLimit();
        roundStart = start + latency;
        latencySum = 0;
        samples = 0;
        peak = 0;
        timeouts = 0;
    }

    /** In proportion to the cap, so that it settles where latency is 1.25 to 1.7 times its lowest. */
    private Limit vegas(int initial) {
        return VegasLimit.newBuilder()
                .initialLimit(initial)
                .maxConcurrency(concurrency.max())
                .probeMultiplier(Integer.MAX_VALUE)
                .thresholdFunction(limit -> Math.max(1, limit / 10))
                .alphaFunction(limit -> Math.max(2, limit / 5))
                .betaFunction(limit -> Math.max(2, limit * 2 / 5))
                .decreaseFunction(limit -> limit * 0.8)
                .build();
    }
}
