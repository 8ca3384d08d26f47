package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import dev.sluice.pipeline.Caller;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** Takes a copy of the request along to an {@code @Async} method's thread, for its limits and those of what it calls. */
final class AsyncCalls implements MethodInterceptor {

    private static final String CALLER = AsyncCalls.class.getName() + ".caller";
    private static final String FUTURE = AsyncCalls.class.getName() + ".future";

    private final Supplier<Threads> threads;

    /** Those that run on the executor's thread. */
    private final List<Advisor> inner;

    private final Map<Method, Boolean> guardedNext = new ConcurrentHashMap<>();

    private AsyncCalls(Supplier<Threads> threads, List<Advisor> inner) {
        this.threads = threads;
        this.inner = inner;
    }

    /** The advisors, with one on each side of the change of thread. */
    static List<Advisor> addTo(List<Advisor> advisors, Supplier<Threads> threads) {
        List<Advisor> all = new ArrayList<>(advisors);
        for (int i = 0; i < advisors.size(); i++) {
            if (advisors.get(i) instanceof AsyncAnnotationAdvisor async
                    && (i == 0 || !(advisors.get(i - 1).getAdvice() instanceof AsyncCalls))) {
                MethodInterceptor leave = new AsyncCalls(threads, advisors.subList(i + 1, advisors.size()));
                MethodInterceptor arrive = AsyncCalls::arrive;
                all.add(all.indexOf(async) + 1, new DefaultPointcutAdvisor(async.getPointcut(), arrive));
                all.add(all.indexOf(async), new DefaultPointcutAdvisor(async.getPointcut(), leave));
            }
        }
        return all;
    }

    static boolean isOne(ProxyMethodInvocation call) {
        return call.getUserAttribute(CALLER) != null;
    }

    /** The future that an {@code @Async} method's caller holds already, or else a new one. */
    @SuppressWarnings("unchecked") // Only this class sets the attribute.
    static CompletableFuture<@Nullable Object> futureOf(ProxyMethodInvocation call) {
        Object held = call.getUserAttribute(FUTURE);
        return held != null ? (CompletableFuture<@Nullable Object>) held : new CompletableFuture<>();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The method's caller gets it.
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
        call.setUserAttribute(CALLER, Snapshots.copyOf(threads.get().caller()));
        if (call.getMethod().getReturnType() != CompletableFuture.class || !isGuardedNext(call)) {
            return call.proceed();
        }
        // Spring's future ends only when the method lets its thread go, which is too late for a timeout.
        CompletableFuture<@Nullable Object> held = new CompletableFuture<>();
        call.setUserAttribute(FUTURE, held);
        Object springs = call.proceed();
        if (!(springs instanceof CompletableFuture<?> future)) {
            return springs;
        }
        future.handle((value, failure) -> failure == null ? held.complete(value) : held.completeExceptionally(failure));
        return held;
    }

    /** Sluice may answer the caller directly only if nothing between them, such as security, must see the result. */
    private boolean isGuardedNext(MethodInvocation call) {
        Class<?> type = requireNonNull(call.getThis()).getClass();
        return guardedNext.computeIfAbsent(
                call.getMethod(),
                method -> inner.stream()
                        .filter(advisor -> !advisor.equals(ExposeInvocationInterceptor.ADVISOR))
                        .filter(advisor -> !(advisor instanceof PointcutAdvisor some)
                                || some.getPointcut().getMethodMatcher().matches(method, type))
                        .limit(1)
                        .anyMatch(advisor -> advisor.getAdvice() instanceof GuardInterceptor));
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
