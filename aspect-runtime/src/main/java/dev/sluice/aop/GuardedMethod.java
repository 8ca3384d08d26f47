package dev.sluice.aop;

import dev.sluice.plan.Site;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One method of one class, ready to be called. */
record GuardedMethod(Site site, MethodPlace place, Flow flow) {

    @Nullable
    Object invoke(MethodInvocation invocation) throws Throwable {
        return flow.run(new MethodCall(site.guard(), place, (ProxyMethodInvocation) invocation));
    }
}
