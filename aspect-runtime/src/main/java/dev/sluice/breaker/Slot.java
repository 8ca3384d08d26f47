package dev.sluice.breaker;

/** One call's place among the calls in flight. It is given back once, when it is freed and its work has ended. */
final class Slot {

    private final Bulkhead bulkhead;
    private boolean freed;
    private boolean working;

    Slot(Bulkhead bulkhead) {
        this.bulkhead = bulkhead;
    }

    synchronized void free() {
        if (!freed && !working) {
            bulkhead.leave();
        }
        freed = true;
    }

    /** To be called before the work starts. Returns what to run, once, when it has ended. */
    synchronized Runnable keep() {
        working = !freed;
        return working ? this::workEnded : () -> {};
    }

    private synchronized void workEnded() {
        working = false;
        if (freed) {
            bulkhead.leave();
        }
    }
}
