package dev.sluice.internal.store;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;

/** Runs tasks on the test's own thread, in order, as the test moves its clock. */
public final class TestScheduler implements Scheduler {
    private record Due(long time, long order, Runnable task) {}

    public final TestClock clock = new TestClock();
    private final long start = Micros.now(clock);
    private final NavigableSet<Due> tasks =
            new ConcurrentSkipListSet<>(Comparator.comparingLong(Due::time).thenComparingLong(Due::order));
    private final AtomicLong orders = new AtomicLong();

    /** The time since the clock's start, which is on the hour. */
    @Override
    public long now() {
        return Micros.now(clock) - start;
    }

    @Override
    public Task after(long delay, Runnable task) {
        Due due = new Due(now() + Math.max(0, delay), orders.incrementAndGet(), task);
        tasks.add(due);
        return () -> tasks.remove(due);
    }

    public void advance(long micros) {
        long end = now() + micros;
        while (!tasks.isEmpty() && tasks.first().time <= end) {
            Due next = tasks.pollFirst();
            clock.advance(Math.max(0, next.time - now()));
            next.task.run();
        }
        clock.advance(end - now());
    }
}
