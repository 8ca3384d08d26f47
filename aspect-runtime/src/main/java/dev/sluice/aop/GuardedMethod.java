package dev.sluice.aop;

import dev.sluice.plan.Site;

/** One method of one bean, ready to be called on an object of this type. */
record GuardedMethod(Class<?> type, Site site, MethodPlace place, Flow flow) {}
