package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.plan.GuardHolder;

/**
 * One method of one bean, ready to be called.
 *
 * @param interceptor guards the same bean's fallbacks
 */
record GuardedMethod(
        GuardHolder holder, MethodEntryPoint entryPoint, CallRunner runner, GuardInterceptor interceptor) {}
