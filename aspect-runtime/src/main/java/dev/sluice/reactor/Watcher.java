package dev.sluice.reactor;

import dev.sluice.http.Outcomes;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Permit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Makes a call and passes on its signals, while it keeps the call's time and settles its permit. The same work in
 * Reactor's own operators takes seven of them, and costs several times as much as the breaker.
 */
final class Watcher extends Operators.DeferredSubscription implements CoreSubscriber<Object> {

    /** Signalled in place of a failure that a fallback is to answer. */
    static final class Answerable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient Failure failure;

        Answerable(Failure failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    private enum Stage {
        SILENT,
        STREAMING,
        OVER
    }

    private final CoreSubscriber<Object> caller;
    private final Permit permit;
    private final Target target;
    private final boolean stream;
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.SILENT);
    private volatile @Nullable Disposable alarm;

    Watcher(CoreSubscriber<Object> caller, Permit permit, Target target, boolean stream) {
        this.caller = caller;
        this.permit = permit;
        this.target = target;
        this.stream = stream;
    }

    void start() {
        caller.onSubscribe(this);
        try {
            permit.timeout().ifPresent(timeout -> alarm = Resumption.after(timeout, this::timeOut));
            if (stage.get() == Stage.OVER) {
                stopAlarm();
            } else {
                target.call(permit).subscribe(this);
            }
        } catch (RuntimeException e) {
            onError(e);
        }
    }

    @Override
    public Context currentContext() {
        return caller.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        set(subscription);
    }

    @Override
    public void onNext(Object value) {
        if (stream && stage.get() == Stage.SILENT && stage.compareAndSet(Stage.SILENT, Stage.STREAMING)) {
            stopAlarm();
            permit.answering();
        }
        if (stage.get() == Stage.STREAMING) {
            caller.onNext(value);
        } else if (!stream && close()) {
            end(value, null);
        } else {
            Operators.onDiscard(value, currentContext());
        }
    }

    @Override
    public void onComplete() {
        if (close()) {
            end(null, null);
        }
    }

    @Override
    public void onError(Throwable error) {
        if (close()) {
            end(null, error);
        }
    }

    @Override
    public void cancel() {
        if (close()) {
            permit.cancel();
        }
        super.cancel();
    }

    private void timeOut() {
        if (permit.isSilent() && stage.compareAndSet(Stage.SILENT, Stage.OVER)) {
            super.cancel();
            end(null, permit.timedOut());
        }
    }

    /** True for the first to ask. */
    private boolean close() {
        stopAlarm();
        return stage.getAndSet(Stage.OVER) != Stage.OVER;
    }

    private void stopAlarm() {
        Disposable set = alarm;
        if (set != null) {
            set.dispose();
        }
    }

    private void end(@Nullable Object value, @Nullable Throwable error) {
        Throwable signal = settle(value, error);
        if (signal != null) {
            caller.onError(signal);
            return;
        }
        if (value != null) {
            caller.onNext(value);
        }
        caller.onComplete();
    }

    /** Returns the error to signal, if any. */
    private @Nullable Throwable settle(@Nullable Object value, @Nullable Throwable error) {
        try {
            Failure failure = permit.settle(error != null ? Outcomes.ofException(error) : target.outcome(value));
            boolean answerable = failure != null && (error != null || !stream) && target.canAnswer(failure);
            return answerable ? new Answerable(failure) : error;
        } catch (RuntimeException e) {
            return e;
        }
    }
}
