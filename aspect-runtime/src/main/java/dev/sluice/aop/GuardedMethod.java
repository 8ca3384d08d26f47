package dev.sluice.aop;

import dev.sluice.plan.Site;

/**
 * One method of one bean, ready to be called.
 *
 * @param interceptor guards the same bean's fallbacks
 */
record GuardedMethod(Site site, MethodPlace place, Flow flow, GuardInterceptor interceptor) {}
