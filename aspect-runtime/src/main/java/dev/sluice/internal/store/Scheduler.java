package dev.sluice.internal.store;

/** Steady time and timers, in microseconds. Every deadline uses one, so that a test can move them all. */
public interface Scheduler {
    /** Real time, on one thread that ends when it has nothing to wait for. */
    Scheduler SYSTEM = new SystemScheduler();

    /** A task that has been scheduled. */
    interface Task {
        void cancel();
    }

    /** Never runs backwards. Only the difference of two readings has a meaning. */
    long now();

    /** The task must be quick and must not block, since all tasks share a thread. */
    Task after(long delay, Runnable task);
}
