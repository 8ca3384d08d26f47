package dev.sluice.reactor;

import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** A class of its own, since Netty may be absent. */
final class NettyLoops {

    private NettyLoops() {}

    /** The event loop that this thread is, if it is one. */
    static @Nullable ScheduledExecutorService current() {
        return ThreadExecutorMap.currentExecutor();
    }
}
