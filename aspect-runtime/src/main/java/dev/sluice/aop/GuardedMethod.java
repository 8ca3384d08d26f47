package dev.sluice.aop;

import dev.sluice.plan.Site;

/** One method of one bean, ready to be called. */
record GuardedMethod(Site site, MethodPlace place, Flow flow) {}
