package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.plan.GuardHolder;

/** All that is needed to call one guarded method of one bean. The interceptor guards that bean's fallbacks. */
record GuardedMethod(
        GuardHolder holder, MethodEntryPoint entryPoint, CallRunner runner, GuardInterceptor interceptor) {}
