package dev.sluice.bench.harness;

import dev.sluice.bench.harness.Load.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Makes calls at random moments and a fixed mean rate, whether or not earlier ones have been answered. */
public final class OpenLoad {

    private OpenLoad() {}

    /** The microseconds from each call to its answer. Throws if a call fails or is refused. */
    public static Histogram waits(List<Call> calls, int perSecond, Duration length) {
        Histogram micros = new ConcurrentHistogram(3);
        List<CompletableFuture<?>> answers = new ArrayList<>();
        Random gaps = new Random(1);
        long due = System.nanoTime();
        for (long made = 0; made < perSecond * length.toMillis() / 1000; made++) {
            due += (long) (gaps.nextExponential() * 1e9 / perSecond);
            while (System.nanoTime() < due) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            Call call = calls.get((int) (made % calls.size()));
            long start = System.nanoTime();
            answers.add(call.ask().thenAccept(answer -> {
                micros.recordValue((System.nanoTime() - start) / 1000);
                if (!call.isAdmitted(answer)) {
                    throw new IllegalStateException("A call was refused");
                }
            }));
        }
        answers.forEach(CompletableFuture::join);
        return micros;
    }
}
