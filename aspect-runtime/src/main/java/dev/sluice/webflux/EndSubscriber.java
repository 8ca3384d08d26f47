package dev.sluice.webflux;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.util.context.Context;

/** Puts a watcher in a request's context, and tells it of the end. One subscriber does both, as every request pays. */
final class EndSubscriber implements CoreSubscriber<Void>, Subscription {

    private final CoreSubscriber<? super Void> server;
    private final ExchangeWatcher watcher;
    private final Context context;
    private @Nullable Subscription handling;

    EndSubscriber(CoreSubscriber<? super Void> server, ExchangeWatcher watcher) {
        this.server = server;
        this.watcher = watcher;
        this.context = server.currentContext().put(ExchangeWatcher.class, watcher);
    }

    @Override
    public Context currentContext() {
        return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        handling = subscription;
        server.onSubscribe(this);
    }

    @Override
    public void onNext(Void nothing) {}

    @Override
    public void onError(Throwable error) {
        endBefore(() -> server.onError(error));
    }

    @Override
    public void onComplete() {
        endBefore(server::onComplete);
    }

    @Override
    public void request(long count) {
        requireNonNull(handling).request(count);
    }

    @Override
    public void cancel() {
        requireNonNull(handling).cancel();
        watcher.end();
    }

    private void endBefore(Runnable signal) {
        try {
            watcher.end();
        } finally {
            signal.run();
        }
    }
}
