package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import dev.sluice.pipeline.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** Takes a copy of the request along to an {@code @Async} method's thread, for its limits and those of what it calls. */
final class AsyncCalls {

    private static final String CALLER = AsyncCalls.class.getName() + ".caller";
    private static final String FUTURE = AsyncCalls.class.getName() + ".future";

    private final AnnotatedMethods guarded;
    private final Supplier<Threads> threads;
    private final MethodInterceptor before = this::leave;
    private final MethodInterceptor after = AsyncCalls::arrive;

    AsyncCalls(AnnotatedMethods guarded, Supplier<Threads> threads) {
        this.guarded = guarded;
        this.threads = threads;
    }

    /** The advisors, with one on each side of the change of thread. */
    List<Advisor> addTo(List<Advisor> advisors) {
        List<Advisor> all = new ArrayList<>();
        for (Advisor advisor : advisors) {
            if (advisor instanceof AsyncAnnotationAdvisor async && !endsWithBefore(all)) {
                all.add(new DefaultPointcutAdvisor(async.getPointcut(), before));
                all.add(async);
                all.add(new DefaultPointcutAdvisor(async.getPointcut(), after));
            } else {
                all.add(advisor);
            }
        }
        return all;
    }

    private boolean endsWithBefore(List<Advisor> advisors) {
        return !advisors.isEmpty()
                && advisors.get(advisors.size() - 1) instanceof DefaultPointcutAdvisor last
                && last.getAdvice() == before;
    }

    /** The future that an {@code @Async} method's caller holds already, or else a new one. */
    @SuppressWarnings("unchecked") // Only this class sets the attribute.
    static CompletableFuture<@Nullable Object> futureOf(ProxyMethodInvocation invocation) {
        Object held = invocation.getUserAttribute(FUTURE);
        return held != null ? (CompletableFuture<@Nullable Object>) held : new CompletableFuture<>();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
    private @Nullable Object leave(MethodInvocation invocation) throws Throwable {
        ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
        Caller copy = Snapshots.copyOf(threads.get().caller());
        call.setUserAttribute(CALLER, copy != null ? copy : Threads.BACKGROUND);
        if (call.getMethod().getReturnType() != CompletableFuture.class
                || !guarded.matches(
                        call.getMethod(), requireNonNull(call.getThis()).getClass())) {
            return call.proceed();
        }
        // Spring's future ends only when the method lets its thread go, which is too late for a timeout.
        CompletableFuture<@Nullable Object> held = new CompletableFuture<>();
        call.setUserAttribute(FUTURE, held);
        Object springs = call.proceed();
        if (!(springs instanceof CompletableFuture<?> future)) {
            return springs;
        }
        var unused = future.handle(
                (value, failure) -> failure == null ? held.complete(value) : held.completeExceptionally(failure));
        return held;
    }

    private static @Nullable Object arrive(MethodInvocation invocation) throws Throwable {
        Caller previous = Snapshots.bring((Caller) ((ProxyMethodInvocation) invocation).getUserAttribute(CALLER));
        try {
            return invocation.proceed();
        } finally {
            Snapshots.bring(previous);
        }
    }
}
