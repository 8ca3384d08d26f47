package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.config.address.RequestOrigin;
import dev.sluice.internal.entry.http.SocketPeerLookup;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/** A WebFlux request as the server received it, before forwarded headers were applied. */
final class OriginalRequest {

    private static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest", OriginalRequest.class.getClassLoader());

    /** These servers recycle their request objects, and a decorator may wrap such an object. */
    private static final ClassValue<Boolean> REUSED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return ServerHttpRequestDecorator.class.isAssignableFrom(type)
                    || type.getName().matches(".*(Servlet|Tomcat|Jetty|Undertow).*");
        }
    };

    private final ServerHttpRequest request;
    /** Saved because Spring may later remove the forwarded header. */
    private final List<String> forwarded;

    private final @Nullable RequestOrigin eagerOrigin;

    /** Most requests never need their address, so it is read eagerly only if the server will recycle the request. */
    OriginalRequest(ServerHttpRequest request, List<String> forwarded) {
        this.request = request;
        this.forwarded = forwarded;
        this.eagerOrigin = REUSED.get(request.getClass()) ? read(request, forwarded) : null;
    }

    RequestOrigin origin() {
        return eagerOrigin != null ? eagerOrigin : read(request, forwarded);
    }

    /** When a client leaves, Netty can fail a write, with any kind of exception, before it cancels the request. */
    boolean isDisconnected() {
        return NETTY
                && nativeRequest(request) instanceof Connection connection
                && !connection.channel().isActive();
    }

    /** Runs the task once the request's WebSocket has closed, or now if it opened none. Only Netty can tell. */
    void afterWebSocket(Runnable task) {
        if (NETTY
                && nativeRequest(request) instanceof HttpServerRequest netty
                && netty.isWebsocket()
                && netty instanceof Connection connection) {
            connection.channel().closeFuture().addListener(closed -> task.run());
        } else {
            task.run();
        }
    }

    /** A server's own handling of forwarded headers rewrites the request's address, but not the connection's. */
    private static RequestOrigin read(ServerHttpRequest request, List<String> forwarded) {
        Object own = nativeRequest(request);
        if (NETTY && own instanceof HttpServerRequest netty) {
            return RequestOrigin.from(netty.connectionRemoteAddress(), forwarded);
        }
        RequestOrigin origin = own == null ? null : SocketPeerLookup.of(own, forwarded);
        return origin != null ? origin : RequestOrigin.from(request.getRemoteAddress(), forwarded);
    }

    private static @Nullable Object nativeRequest(ServerHttpRequest request) {
        try {
            return ServerHttpRequestDecorator.getNativeRequest(request);
        } catch (IllegalStateException | IllegalArgumentException withoutServer) {
            // As with a test's mock request.
            return null;
        }
    }
}
