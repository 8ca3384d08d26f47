package dev.sluice.internal.store.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.LogFactory;

/** Counts, from any thread, the keys whose usage was evicted for lack of memory, and logs the first. */
public final class EvictionCounter implements Runnable {
    private final AtomicLong count = new AtomicLong();

    @Override
    public void run() {
        if (count.incrementAndGet() == 1) {
            LogFactory.getLog(EvictionCounter.class)
                    .warn(
                            "There is no room for more usage in memory, so the least used quotas start afresh. Raise sluice.memory.max-size or sluice.memory.max-keys, unless this is a flood of new keys");
        }
    }

    public long count() {
        return count.get();
    }
}
