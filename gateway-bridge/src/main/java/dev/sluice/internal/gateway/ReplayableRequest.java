package dev.sluice.internal.gateway;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * A request whose body a fallback can read after the upstream has read some or all of it. Unlike with the gateway's
 * body cache, the upstream gets each chunk as it arrives, and the memory used is bounded.
 *
 * <p>Chunks form a linked list from {@code start}, which becomes null for good when the body is too large or the route
 * ends, so that chunks already read can be collected. The monitor guards {@code kept} and writes to {@code start}.
 */
final class ReplayableRequest extends ServerHttpRequestDecorator {

    private static final long MAX_BYTES = 8 * 1024 * 1024;

    /** The bytes that all requests together may still buffer. */
    private static final AtomicLong BUDGET = new AtomicLong(Runtime.getRuntime().maxMemory() / 10);

    /** A position in the body. The first reader to reach it asks the client for the chunk there. */
    private static final class Position {
        final AtomicBoolean requested = new AtomicBoolean();

        /** Empty at the end of the body. */
        final Sinks.One<Chunk> chunk = Sinks.one();
    }

    private record Chunk(ByteBuffer bytes, Position next) {}

    private final DataBufferFactory buffers;
    private final Receiver receiver;

    private volatile @Nullable Position start;

    private long kept;

    private ReplayableRequest(ServerWebExchange exchange) {
        super(exchange.getRequest());
        Position first = new Position();
        this.buffers = exchange.getResponse().bufferFactory();
        this.start = first;
        this.receiver = new Receiver(first);
    }

    /** Runs the route with a replayable request, unless there is no body or the gateway has cached it. */
    static Mono<Void> around(ServerWebExchange exchange, Function<ServerWebExchange, Mono<Void>> route) {
        return mayHaveBody(exchange.getRequest())
                        && exchange.getAttribute(ServerWebExchangeUtils.CACHED_REQUEST_BODY_ATTR) == null
                ? Mono.using(
                        () -> new ReplayableRequest(exchange),
                        request ->
                                route.apply(exchange.mutate().request(request).build()),
                        ReplayableRequest::forget)
                : route.apply(exchange);
    }

    private synchronized void keep(int bytes, long announced) {
        if (start != null) {
            kept += bytes;
            if (BUDGET.addAndGet(-bytes) < 0 || Math.max(kept, announced) > MAX_BYTES) {
                forget();
            }
        }
    }

    private synchronized void forget() {
        start = null;
        BUDGET.addAndGet(kept);
        kept = 0;
    }

    /** In HTTP/2 a request can have a body without Content-Length or Transfer-Encoding. */
    private static boolean mayHaveBody(ServerHttpRequest request) {
        long length = request.getHeaders().getContentLength();
        return length >= 0
                ? length > 0
                : !HttpMethod.GET.equals(request.getMethod())
                        || request.getHeaders().getFirst(HttpHeaders.TRANSFER_ENCODING) != null;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return Flux.defer(() -> {
            Position first = start;
            return first == null
                    ? Flux.error(new ResponseStatusException(413, "The body is too large for a fallback", null))
                    : readFrom(new AtomicReference<>(first));
        });
    }

    /** @param cursor null while a chunk is awaited, so it stays null at the end of the body, which stops the loop */
    private Flux<DataBuffer> readFrom(AtomicReference<@Nullable Position> cursor) {
        return Mono.defer(() -> chunkAt(requireNonNull(cursor.getAndSet(null))))
                .map(chunk -> {
                    cursor.set(chunk.next);
                    return buffers.wrap(chunk.bytes.duplicate());
                })
                .repeat(() -> cursor.get() != null);
    }

    private Mono<Chunk> chunkAt(Position position) {
        if (position.requested.compareAndSet(false, true)) {
            receiver.requestChunk();
        }
        return position.chunk.asMono();
    }

    /** The body's only subscriber, as servers allow just one. It outlives a cancelled reader, so the next can go on. */
    private final class Receiver extends BaseSubscriber<DataBuffer> {
        private final AtomicBoolean subscribed = new AtomicBoolean();
        private final long announced = getHeaders().getContentLength();
        private Position end;

        Receiver(Position first) {
            this.end = first;
        }

        void requestChunk() {
            if (subscribed.compareAndSet(false, true)) {
                getDelegate().getBody().subscribe(this);
            } else {
                request(1);
            }
        }

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(1);
        }

        @Override
        protected void hookOnNext(DataBuffer buffer) {
            byte[] bytes = new byte[buffer.readableByteCount()];
            buffer.read(bytes);
            DataBufferUtils.release(buffer);
            keep(bytes.length, announced);
            Position filled = end;
            end = new Position();
            filled.chunk.tryEmitValue(new Chunk(ByteBuffer.wrap(bytes), end));
        }

        @Override
        protected void hookOnComplete() {
            end.chunk.tryEmitEmpty();
        }

        @Override
        protected void hookOnError(Throwable error) {
            end.chunk.tryEmitError(error);
        }
    }
}
