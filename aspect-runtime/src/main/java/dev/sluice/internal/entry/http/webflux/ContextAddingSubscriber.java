package dev.sluice.internal.entry.http.webflux;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/**
 * Forwards a request's signals, and adds one entry to the Reactor context. Subclasses act when the request ends.
 * This replaces two or three Reactor operators, whose cost every request would pay, guarded or not.
 */
abstract class ContextAddingSubscriber implements CoreSubscriber<Void>, Subscription {

    final CoreSubscriber<? super Void> outer;
    private final Context context;
    private @Nullable Subscription handling;

    <T> ContextAddingSubscriber(CoreSubscriber<? super Void> outer, Class<T> key, T value) {
        this.outer = outer;
        this.context = outer.currentContext().put(key, value);
    }

    static Mono<Void> around(
            Mono<Void> handling, Function<CoreSubscriber<? super Void>, ContextAddingSubscriber> wrap) {
        return new Mono<>() {
            @Override
            public void subscribe(CoreSubscriber<? super Void> outer) {
                handling.subscribe(wrap.apply(outer));
            }
        };
    }

    @Override
    public final Context currentContext() {
        return context;
    }

    @Override
    public final void onSubscribe(Subscription subscription) {
        handling = subscription;
        outer.onSubscribe(this);
    }

    @Override
    public final void onNext(Void nothing) {}

    @Override
    public void onComplete() {
        outer.onComplete();
    }

    @Override
    public final void request(long count) {
        requireNonNull(handling).request(count);
    }

    @Override
    public void cancel() {
        requireNonNull(handling).cancel();
    }
}
