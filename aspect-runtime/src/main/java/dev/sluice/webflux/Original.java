package dev.sluice.webflux;

import dev.sluice.http.Arrival;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.netty.http.server.HttpServerRequest;

/**
 * A request as the server received it.
 *
 * @param remote its address, read at once since a servlet container reuses its requests
 * @param forwarded the lines of its forwarded header, which Spring may go on to remove
 */
record Original(ServerHttpRequest request, @Nullable SocketAddress remote, List<String> forwarded) {

    private static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest", Original.class.getClassLoader());

    Arrival arrival() {
        String address = peer() instanceof InetSocketAddress socket && socket.getAddress() != null
                ? socket.getAddress().getHostAddress()
                : null;
        return new Arrival(address, forwarded);
    }

    /** Netty's own handling of forwarded headers rewrites the request's address, but not the connection's. */
    private @Nullable SocketAddress peer() {
        try {
            return NETTY && ServerHttpRequestDecorator.getNativeRequest(request) instanceof HttpServerRequest netty
                    ? netty.connectionRemoteAddress()
                    : remote;
        } catch (IllegalStateException | IllegalArgumentException withoutServer) {
            // As with a test's mock request.
            return remote;
        }
    }
}
