package dev.sluice.internal.entry.reactor;

import dev.sluice.CallTimeoutException;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Settlement;
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.context.ThreadContext;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Runs an admitted reactive call: relays its signals, enforces its timeout and settles its permit. It is written by
 * hand because the equivalent chain of seven Reactor operators would be built for every call.
 *
 * <p>The stage starts SILENT, becomes STREAMING at a stream's first element, and is OVER after a single value, an end,
 * an error, cancellation or (only while SILENT) the timeout. These can race on different threads; the one that
 * atomically sets OVER ends the call.
 */
final class PermitSubscriber extends Operators.DeferredSubscription implements CoreSubscriber<Object> {

    /** Wraps a failure that the fallback accepts, so that {@link ReactivePipeline} can switch to the fallback. */
    static final class FallbackSignal extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient FallbackCall failure;

        FallbackSignal(FallbackCall failure) {
            super(null, null, false, false);
            this.failure = failure;
        }
    }

    private enum Stage {
        SILENT,
        STREAMING,
        OVER
    }

    private final CoreSubscriber<Object> downstream;
    private final Permit permit;
    private final Settlement settlement;
    private final ThreadContext context;
    private final RequestView request;
    private final Invocation work;
    private final ReactiveReturnType type;
    private final boolean stream;
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.SILENT);
    private volatile @Nullable Disposable timer;
    private long deadline;

    PermitSubscriber(
            CoreSubscriber<Object> downstream,
            Permit permit,
            RequestView request,
            ThreadContext context,
            Invocation work,
            ReactiveReturnType type) {
        this.settlement = HttpSettlement.start(permit, request, work.role(request));
        this.context = context;
        this.downstream = downstream;
        this.permit = permit;
        this.request = request;
        this.work = work;
        this.type = type;
        this.stream = !type.single();
    }

    void start() {
        downstream.onSubscribe(this);
        try {
            permit.timeout().ifPresent(this::startTimer);
            if (stage.get() == Stage.OVER) {
                stopTimer();
            } else {
                type.run(work::proceed).subscribe(this);
            }
        } catch (Throwable e) {
            Exceptions.throwIfFatal(e);
            onError(e);
        }
    }

    @Override
    public Context currentContext() {
        return downstream.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        set(subscription);
    }

    @Override
    public void onNext(Object value) {
        timeOutIfLate();
        if (stream && stage.get() == Stage.SILENT && stage.compareAndSet(Stage.SILENT, Stage.STREAMING)) {
            stopTimer();
            permit.onResponse();
        }
        if (stage.get() == Stage.STREAMING) {
            downstream.onNext(value);
        } else if (!stream && markOver()) {
            end(value, null);
        } else {
            Operators.onDiscard(value, currentContext());
        }
    }

    @Override
    public void onComplete() {
        timeOutIfLate();
        if (markOver()) {
            end(null, null);
        }
    }

    @Override
    public void onError(Throwable error) {
        timeOutIfLate();
        if (markOver()) {
            end(null, error);
        }
    }

    @Override
    public void cancel() {
        if (markOver()) {
            permit.cancel();
        }
        super.cancel();
    }

    private void startTimer(Duration timeout) {
        deadline = System.nanoTime() + timeout.toNanos();
        timer = ReactorThreads.after(timeout, this::timeOut);
    }

    /** A call that blocks its event loop also blocks the timer there, so each signal checks the deadline too. */
    private void timeOutIfLate() {
        if (timer != null && stage.get() == Stage.SILENT && System.nanoTime() - deadline >= 0) {
            timeOut();
        }
    }

    private void timeOut() {
        if (permit.awaitsResponse() && stage.compareAndSet(Stage.SILENT, Stage.OVER)) {
            super.cancel();
            end(null, permit.timedOut());
        }
    }

    /** True if this set OVER. Only then is the timer stopped; doing so later could interrupt a timeout's fallback. */
    private boolean markOver() {
        boolean first = stage.getAndSet(Stage.OVER) != Stage.OVER;
        if (first) {
            stopTimer();
        }
        return first;
    }

    private void stopTimer() {
        Disposable set = timer;
        if (set != null) {
            set.dispose();
        }
    }

    private void end(@Nullable Object value, @Nullable Throwable error) {
        Throwable signal = settleAndGetError(value, error);
        if (signal != null) {
            if (signal instanceof FallbackSignal || signal instanceof CallTimeoutException) {
                context.run(() -> downstream.onError(signal));
            } else {
                downstream.onError(signal);
            }
            return;
        }
        if (value != null) {
            downstream.onNext(value);
        }
        downstream.onComplete();
    }

    private @Nullable Throwable settleAndGetError(@Nullable Object value, @Nullable Throwable error) {
        try {
            boolean completedStream = stream && error == null;
            FallbackCall failure = settlement.returned(
                    error != null ? Outcomes.ofException(error) : work.outcome(value, request),
                    found -> !completedStream && work.canHandle(found));
            return failure != null ? new FallbackSignal(failure) : error;
        } catch (Throwable e) {
            Exceptions.throwIfFatal(e);
            return e;
        }
    }
}
