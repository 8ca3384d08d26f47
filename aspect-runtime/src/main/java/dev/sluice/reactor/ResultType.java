package dev.sluice.reactor;

import dev.sluice.aop.Invocation;
import dev.sluice.aop.Suspension;
import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What a reactive method returns.
 *
 * @param single whether it gives at most one value
 * @param adapter null for Reactor's own types
 */
public record ResultType(boolean single, @Nullable ReactiveAdapter adapter) {

    public static final ResultType MONO = new ResultType(true, null);

    /** Only these carry a subscriber's context, and with it a WebFlux request. */
    public static boolean isReactors(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class || type == Flux.class || type == Publisher.class || Suspension.isSuspending(method);
    }

    static ResultType of(Method method) {
        ReactiveAdapter adapter = isReactors(method) ? null : adapterFor(method);
        if (adapter != null) {
            return new ResultType(!adapter.isMultiValue(), adapter);
        }
        return new ResultType(
                Suspension.isSuspending(method) ? !Suspension.streams(method) : method.getReturnType() == Mono.class,
                null);
    }

    /** Null for a subclass of what an adapter makes, and for a stage, which runs without a subscriber. */
    static @Nullable ReactiveAdapter adapterFor(Method method) {
        Class<?> type = method.getReturnType();
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        return adapter != null && adapter.getReactiveType() == type && type != CompletionStage.class ? adapter : null;
    }

    Object from(Publisher<?> publisher) {
        return adapter == null ? publisher : adapter.fromPublisher(publisher);
    }

    /** Runs a method or a fallback of this type, and signals what it throws. */
    Publisher<?> run(Invocation.Step step) {
        try {
            Object result = step.run();
            if (adapter != null) {
                return adapter.toPublisher(result);
            }
            // Testing for a class is quicker than for an interface.
            return result instanceof Mono<?> mono ? mono : result instanceof Publisher<?> other ? other : Mono.empty();
        } catch (Throwable e) {
            return Mono.error(e);
        }
    }
}
