package dev.sluice.webflux;

import dev.sluice.http.Arrival;
import dev.sluice.http.Arrivals;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.netty.http.server.HttpServerRequest;

/**
 * A request as the server received it. It is read at once, since a servlet container reuses its requests.
 *
 * @param arrival gives the address as text, which most requests never need
 */
record Original(Supplier<Arrival> arrival) {

    private static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest", Original.class.getClassLoader());

    /** @param forwarded the lines of its forwarded header, which Spring may go on to remove */
    static Original of(ServerHttpRequest request, List<String> forwarded) {
        // A server's own handling of forwarded headers rewrites the request's address, but not the connection's.
        Object own = nativeRequest(request);
        if (NETTY && own instanceof HttpServerRequest netty) {
            return from(netty.connectionRemoteAddress(), forwarded);
        }
        Arrival arrival = own == null ? null : Arrivals.of(own, forwarded);
        return arrival != null ? new Original(() -> arrival) : from(request.getRemoteAddress(), forwarded);
    }

    private static Original from(@Nullable SocketAddress peer, List<String> forwarded) {
        return new Original(() -> Arrival.from(peer, forwarded));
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
