package dev.sluice.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a number of calls in flight, going round a list of them.
 *
 * <p>One thread makes every call, and an answer only frees a slot. Were answers to make the next call, the load would
 * run on each client's own I/O threads, and would recurse or hog them whenever an answer is ready at once.
 */
public final class Load {

    private static final long PATIENCE_SECONDS = 30;

    /** Asks for one permit, without blocking. */
    public interface Call {
        CompletableFuture<?> ask();

        /** Blocks for the answer. Lettuce's and Redisson's blocking methods also wait on a future. */
        default Object await() {
            return ask().join();
        }

        /** Reads an answer here, since a further stage would cost some contenders more than their own work. */
        default boolean isAdmitted(Object answer) {
            return (Boolean) answer;
        }
    }

    /** The same call, as a thread makes it that waits for each answer. */
    public record Blocking(Call call) implements Call {
        @Override
        public CompletableFuture<?> ask() {
            return CompletableFuture.completedFuture(call.await());
        }

        @Override
        public boolean isAdmitted(Object answer) {
            return call.isAdmitted(answer);
        }
    }

    /** What happened between the first call and the last answer. */
    public record Tally(long calls, long admitted, double seconds) {
        public double perSecond() {
            return calls / seconds;
        }
    }

    private final Semaphore slots = new Semaphore(0);
    private final AtomicLong admitted = new AtomicLong();
    private volatile @Nullable Throwable failure;

    private Load() {}

    public static Tally sustain(List<Call> calls, int inFlight, Duration length) {
        // Cheaper than reading the clock at each call.
        var bell = new CompletableFuture<Boolean>().completeOnTimeout(true, length.toNanos(), TimeUnit.NANOSECONDS);
        return new Load().run(calls, inFlight, made -> !bell.isDone());
    }

    public static Tally onceEach(List<Call> calls, int inFlight) {
        return new Load().run(calls, inFlight, made -> made < calls.size());
    }

    private Tally run(List<Call> calls, int inFlight, LongPredicate more) {
        Call reader = calls.get(0);
        BiConsumer<Object, @Nullable Throwable> answered = (answer, thrown) -> answered(reader, answer, thrown);
        // The next call's slot is always in hand, so one that is answered at once costs no atomic operation.
        slots.release(inFlight - 1);
        long made = 0;
        long admittedAtOnce = 0;
        long start = System.nanoTime();
        for (int next = 0; failure == null && more.test(made); next = next + 1 == calls.size() ? 0 : next + 1) {
            CompletableFuture<?> answer = calls.get(next).ask();
            made++;
            if (answer.isDone()) {
                admittedAtOnce += reader.isAdmitted(answer.join()) ? 1 : 0;
            } else {
                var unused = answer.whenComplete(answered);
                take(1);
            }
        }
        take(inFlight - 1);
        if (failure != null) {
            throw new IllegalStateException("A call failed", failure);
        }
        return new Tally(made, admittedAtOnce + admitted.get(), (System.nanoTime() - start) / 1e9);
    }

    private void answered(Call reader, Object answer, @Nullable Throwable thrown) {
        if (thrown != null) {
            failure = thrown;
        } else if (reader.isAdmitted(answer)) {
            admitted.incrementAndGet();
        }
        slots.release();
    }

    private void take(int count) {
        try {
            if (!slots.tryAcquire(count, PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                throw new IllegalStateException("No answer for " + PATIENCE_SECONDS + " seconds");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
