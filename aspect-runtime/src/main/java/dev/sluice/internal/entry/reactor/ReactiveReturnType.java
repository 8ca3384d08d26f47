package dev.sluice.internal.entry.reactor;

import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.method.SuspendFunctions;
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
public record ReactiveReturnType(boolean single, @Nullable ReactiveAdapter adapter) {

    public static final ReactiveReturnType MONO = new ReactiveReturnType(true, null);

    /** Only these carry a subscriber's context, and with it a WebFlux request. */
    public static boolean isReactors(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class
                || type == Flux.class
                || type == Publisher.class
                || SuspendFunctions.isSuspending(method);
    }

    static ReactiveReturnType of(Method method) {
        ReactiveAdapter adapter = isReactors(method) ? null : adapterFor(method);
        if (adapter != null) {
            return new ReactiveReturnType(!adapter.isMultiValue(), adapter);
        }
        return new ReactiveReturnType(
                SuspendFunctions.isSuspending(method)
                        ? !SuspendFunctions.streams(method)
                        : method.getReturnType() == Mono.class,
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
