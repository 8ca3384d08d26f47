package dev.sluice.internal.store;

/** A monotonic clock and timers, in microseconds. All deadlines use a scheduler, so that tests can control time. */
public interface Scheduler {
    /** Uses real time, and one thread that exits when no task is scheduled. */
    Scheduler SYSTEM = new SystemScheduler();

    interface Task {
        void cancel();
    }

    /** Never runs backwards. Only the difference of two readings has a meaning. */
    long now();

    /** The task must be quick and must not block, since all tasks share a thread. */
    Task after(long delay, Runnable task);
}
