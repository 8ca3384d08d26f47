package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallTimeoutException;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.context.RequestViewHolder;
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
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/** Carries a copy of the request to an {@code @Async} method's thread, so that limits evaluated there can read it. */
final class AsyncRequestInterceptor implements MethodInterceptor {

    private static final String REQUEST = AsyncRequestInterceptor.class.getName() + ".caller";
    private static final String FUTURE = AsyncRequestInterceptor.class.getName() + ".future";

    /** The advice that runs between the switch to the executor's thread and Sluice's interceptor. */
    private enum Between {
        NOTHING,
        SECURITY,
        /** Advice that must see every result. Also used if the method is unguarded or returns no CompletableFuture. */
        OTHER
    }

    private final Supplier<CallThreads> threads;

    private final List<Advisor> advisorsOnExecutor;

    private final Map<Method, Between> betweenByMethod = new ConcurrentHashMap<>();

    private AsyncRequestInterceptor(Supplier<CallThreads> threads, List<Advisor> advisorsOnExecutor) {
        this.threads = threads;
        this.advisorsOnExecutor = advisorsOnExecutor;
    }

    /** Adds an advisor before each {@code @Async} advisor to copy the request, and one after it to restore the copy. */
    static List<Advisor> addTo(List<Advisor> advisors, Supplier<CallThreads> threads) {
        List<Advisor> all = new ArrayList<>(advisors);
        for (int i = 0; i < advisors.size(); i++) {
            if (advisors.get(i) instanceof AsyncAnnotationAdvisor async
                    && (i == 0 || !(advisors.get(i - 1).getAdvice() instanceof AsyncRequestInterceptor))) {
                MethodInterceptor copyRequest =
                        new AsyncRequestInterceptor(threads, advisors.subList(i + 1, advisors.size()));
                MethodInterceptor restoreRequest = AsyncRequestInterceptor::restoreRequest;
                all.add(all.indexOf(async) + 1, new DefaultPointcutAdvisor(async.getPointcut(), restoreRequest));
                all.add(all.indexOf(async), new DefaultPointcutAdvisor(async.getPointcut(), copyRequest));
            }
        }
        return all;
    }

    static boolean isAsyncCall(MethodInvocation call) {
        return attribute(call, REQUEST) != null;
    }

    /** The future that Sluice completes. Under {@code @Async}, a timeout on it reaches the caller without delay. */
    @SuppressWarnings("unchecked") // Only this class sets the attribute.
    static CompletableFuture<@Nullable Object> futureOf(MethodInvocation call) {
        Object result = attribute(call, FUTURE);
        return result != null ? (CompletableFuture<@Nullable Object>) result : new CompletableFuture<>();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is passed to the returned future.
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
        call.setUserAttribute(REQUEST, RequestViewHolder.copyOf(threads.get().request()));
        Between between = call.getMethod().getReturnType() == CompletableFuture.class ? between(call) : Between.OTHER;
        if (between == Between.OTHER) {
            return call.proceed();
        }
        // Spring's future completes only once the method returns, which is too late for a timeout, so return another.
        CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
        call.setUserAttribute(FUTURE, between == Between.NOTHING ? result : passingTimeoutTo(result));
        Object springResult = call.proceed();
        if (!(springResult instanceof CompletableFuture<?> future)) {
            return springResult;
        }
        future.handle(
                (value, failure) -> failure == null ? result.complete(value) : result.completeExceptionally(failure));
        return result;
    }

    /** Method security must check every result, even a fallback's. Only a timeout, which has no data, may skip it. */
    private static CompletableFuture<@Nullable Object> passingTimeoutTo(CompletableFuture<@Nullable Object> result) {
        CompletableFuture<@Nullable Object> guarded = new CompletableFuture<>();
        var unused = guarded.whenComplete((value, failure) -> {
            if (failure instanceof CallTimeoutException) {
                result.completeExceptionally(failure);
            }
        });
        return guarded;
    }

    private Between between(MethodInvocation call) {
        Class<?> type = requireNonNull(call.getThis()).getClass();
        return betweenByMethod.computeIfAbsent(call.getMethod(), method -> {
            Between found = Between.NOTHING;
            for (Advisor advisor : advisorsOnExecutor) {
                if (advisor.equals(ExposeInvocationInterceptor.ADVISOR)
                        || (advisor instanceof PointcutAdvisor some
                                && !some.getPointcut().getMethodMatcher().matches(method, type))) {
                    continue;
                }
                if (!MethodSecurity.isAdvisor(advisor)) {
                    return advisor.getAdvice() instanceof GuardInterceptor ? found : Between.OTHER;
                }
                found = Between.SECURITY;
            }
            return Between.OTHER;
        });
    }

    private static @Nullable Object restoreRequest(MethodInvocation invocation) throws Throwable {
        RequestView previous = RequestViewHolder.swap((RequestView) attribute(invocation, REQUEST));
        try {
            return invocation.proceed();
        } finally {
            RequestViewHolder.swap(previous);
        }
    }

    private static @Nullable Object attribute(MethodInvocation call, String name) {
        return call instanceof ReflectiveMethodInvocation proxied ? proxied.getUserAttribute(name) : null;
    }
}
