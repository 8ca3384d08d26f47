package dev.sluice.reactor;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.Executor;

/** A class of its own, since Netty may be absent. */
final class NettyLoops {

    private NettyLoops() {}

    /**
     * The event loop that this thread is, if it is one. A request should go on there: when a response is finished from
     * another thread, Reactor Netty can leave the connection's next request unread.
     */
    static Executor currentOr(Executor other) {
        EventExecutor loop = ThreadExecutorMap.currentExecutor();
        return loop == null ? other : loop;
    }
}
