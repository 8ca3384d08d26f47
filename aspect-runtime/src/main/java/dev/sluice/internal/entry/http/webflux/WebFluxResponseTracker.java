package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.entry.http.UploadTracker;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Tracks a WebFlux request's body and response, from outside every filter and error handler. The commit sets the
 * volatile {@code delivered}; completion, an error or cancellation, on any thread, ends the response.
 */
final class WebFluxResponseTracker extends ResponseTracker {

    final OriginalRequest original;

    private final ServerHttpRequest request;
    private final ServerHttpResponse response;
    private volatile @Nullable Outcome delivered;

    private WebFluxResponseTracker(
            ServerHttpRequest request,
            ServerHttpResponse response,
            OriginalRequest original,
            @Nullable UploadTracker upload) {
        super(upload);
        this.original = original;
        this.request = upload == null ? request : new WatchedRequest(request, upload);
        this.response = response;
    }

    static WebFluxResponseTracker of(ServerHttpRequest request, ServerHttpResponse response, OriginalRequest original) {
        HttpHeaders headers = request.getHeaders();
        boolean hasBody = !HttpMethod.GET.equals(request.getMethod())
                || headers.getFirst(HttpHeaders.CONTENT_LENGTH) != null
                || headers.getFirst(HttpHeaders.TRANSFER_ENCODING) != null;
        return new WebFluxResponseTracker(request, response, original, hasBody ? new UploadTracker() : null);
    }

    /** Settles the calls before the server sees the request end, and so before the connection's next request. */
    Mono<Void> around(HttpHandler handler) {
        return ContextAddingSubscriber.around(handler.handle(request, response), Ending::new);
    }

    /** If the client has gone, ends the response now, so that neither the exception nor the coming 500 counts. */
    void failed(Throwable exception) {
        if (isDisconnected()) {
            end();
        } else {
            escaped(exception);
        }
    }

    @Override
    protected @Nullable String header(String name) {
        return response.getHeaders().getFirst(name);
    }

    @Override
    protected void afterLastUse(Runnable task) {
        original.afterWebSocket(task);
    }

    @Override
    protected boolean isDisconnected() {
        return original.isDisconnected();
    }

    @Override
    protected void onFirstHandler() {
        response.beforeCommit(() -> Mono.fromRunnable(() -> {
            Outcome sent = Outcomes.ofResult(response, 200);
            delivered = sent;
            committed(sent);
        }));
    }

    private void end() {
        ended(
                delivered == null && hasCalls() && response.isCommitted()
                        ? Outcomes.ofResult(response, 200)
                        : delivered,
                true);
    }

    private final class Ending extends ContextAddingSubscriber {

        Ending(CoreSubscriber<? super Void> server) {
            super(server, WebFluxResponseTracker.class, WebFluxResponseTracker.this);
        }

        @Override
        public void onError(Throwable error) {
            try {
                end();
            } finally {
                outer.onError(error);
            }
        }

        @Override
        public void onComplete() {
            try {
                end();
            } finally {
                super.onComplete();
            }
        }

        @Override
        public void cancel() {
            super.cancel();
            end();
        }
    }

    private static final class WatchedRequest extends ServerHttpRequestDecorator {
        private final UploadTracker upload;

        WatchedRequest(ServerHttpRequest request, UploadTracker upload) {
            super(request);
            this.upload = upload;
        }

        @Override
        public Flux<DataBuffer> getBody() {
            return super.getBody()
                    .doOnNext(part -> upload.received())
                    .doOnComplete(upload::completed)
                    .doOnError(error -> upload.failed())
                    .doOnRequest(upload::requested)
                    .doOnCancel(upload::cancelled);
        }
    }
}
