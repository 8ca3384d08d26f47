package dev.sluice.internal.gateway.tokens;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.reactivestreams.Subscription;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * A request whose body is read ahead for an estimate. The body's first reader gets the chunks that were read, and then
 * the rest as it asks for them. A later reader goes to the original request, which the gateway caches for a retry.
 *
 * <p>The monitor guards {@code held} and {@code released}.
 */
final class ReadAheadRequest extends ServerHttpRequestDecorator {

    /** The bytes that all requests together may still hold. When they run out, a request stops reading ahead. */
    static final AtomicLong BUDGET = new AtomicLong(Runtime.getRuntime().maxMemory() / 10);

    /** What a chunk takes besides its bytes, so that a body in tiny chunks cannot exceed the budget. */
    private static final int CHUNK_OVERHEAD = 32;

    private final DataBufferFactory buffers;
    private final RequestEstimator estimator;
    private final Receiver receiver = new Receiver();
    private final Sinks.Many<byte[]> chunks = Sinks.many().unicast().onBackpressureBuffer();
    private final Sinks.One<Long> estimate = Sinks.one();
    private final AtomicBoolean claimed = new AtomicBoolean();
    private long held;
    private boolean released;

    ReadAheadRequest(ServerHttpRequest request, DataBufferFactory buffers, RequestEstimator estimator) {
        super(request);
        this.buffers = buffers;
        this.estimator = estimator;
    }

    /** Starts to read, and emits the estimate when enough has been read. Call it once, and {@link #release} after. */
    Mono<Long> readAhead() {
        getDelegate().getBody().subscribe(receiver);
        return estimate.asMono();
    }

    /** Returns whether there is room for more. */
    private synchronized boolean hold(byte[] chunk) {
        if (released) {
            return false;
        }
        held += chunk.length + CHUNK_OVERHEAD;
        return BUDGET.addAndGet(-(chunk.length + CHUNK_OVERHEAD)) > 0;
    }

    synchronized void release() {
        released = true;
        BUDGET.addAndGet(held);
        held = 0;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return Flux.defer(() -> claimed.getAndSet(true)
                ? getDelegate().getBody()
                : chunks.asFlux()
                        .doOnNext(chunk -> receiver.taken())
                        .doOnCancel(receiver::cancel)
                        .doOnComplete(this::release)
                        .map(buffers::wrap));
    }

    /** Copies each chunk, so that no pooled buffer can leak if nobody reads the body. */
    private final class Receiver extends BaseSubscriber<DataBuffer> {
        private final AtomicLong queued = new AtomicLong();
        private boolean estimated;

        /** Once the estimate is made, the client is asked for a chunk only when the reader has taken all others. */
        void taken() {
            if (queued.decrementAndGet() == 0) {
                request(1);
            }
        }

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(1);
        }

        @Override
        protected void hookOnNext(DataBuffer buffer) {
            byte[] chunk = new byte[buffer.readableByteCount()];
            buffer.read(chunk);
            DataBufferUtils.release(buffer);
            queued.incrementAndGet();
            chunks.tryEmitNext(chunk);
            if (!estimated) {
                estimator.accept(chunk);
                if (hold(chunk) && estimator.wantsMore()) {
                    request(1);
                } else {
                    conclude();
                }
            }
        }

        @Override
        protected void hookOnComplete() {
            chunks.tryEmitComplete();
            if (!estimated) {
                conclude();
            }
        }

        @Override
        protected void hookOnError(Throwable error) {
            chunks.tryEmitError(error);
            if (!estimated) {
                estimate.tryEmitError(error);
            }
        }

        private void conclude() {
            estimated = true;
            estimate.tryEmitValue(estimator.estimate());
        }
    }
}
