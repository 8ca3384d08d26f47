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

/** A reactive return type. It is {@code single} if it emits at most one value. Reactor's types have no adapter. */
public record ReactiveReturnType(boolean single, @Nullable ReactiveAdapter adapter) {

    public static final ReactiveReturnType MONO = new ReactiveReturnType(true, null);

    /** Whether the method returns a Reactor type or suspends. Only such a method can see a WebFlux request. */
    public static boolean carriesReactorContext(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class
                || type == Flux.class
                || type == Publisher.class
                || SuspendFunctions.isSuspending(method);
    }

    static ReactiveReturnType of(Method method) {
        ReactiveAdapter adapter = carriesReactorContext(method) ? null : adapterFor(method);
        if (adapter != null) {
            return new ReactiveReturnType(!adapter.isMultiValue(), adapter);
        }
        return new ReactiveReturnType(
                SuspendFunctions.isSuspending(method)
                        ? !SuspendFunctions.returnsFlow(method)
                        : method.getReturnType() == Mono.class,
                null);
    }

    /** Null for a subclass of an adapter's type, and for {@code CompletionStage}, which runs without a subscriber. */
    static @Nullable ReactiveAdapter adapterFor(Method method) {
        Class<?> type = method.getReturnType();
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        return adapter != null && adapter.getReactiveType() == type && type != CompletionStage.class ? adapter : null;
    }

    Object from(Publisher<?> publisher) {
        return adapter == null ? publisher : adapter.fromPublisher(publisher);
    }

    /** Runs a method or fallback that returns this type. An exception that it throws becomes an error signal. */
    Publisher<?> run(Invocation.Step step) {
        try {
            Object result = step.run();
            if (adapter != null) {
                return adapter.toPublisher(result);
            }
            // Mono is tested first, since instanceof is faster for a class than for an interface.
            return result instanceof Mono<?> mono ? mono : result instanceof Publisher<?> other ? other : Mono.empty();
        } catch (Throwable e) {
            return Mono.error(e);
        }
    }
}
