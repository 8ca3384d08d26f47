package dev.sluice.webflux;

import dev.sluice.http.Arrival;
import dev.sluice.http.Arrivals;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import reactor.netty.http.server.HttpServerRequest;

/** A request as the server received it. It is read at once, since a servlet container reuses its requests. */
record Original(Arrival arrival) {

    private static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest", Original.class.getClassLoader());

    /** @param forwarded the lines of its forwarded header, which Spring may go on to remove */
    static Original of(ServerHttpRequest request, List<String> forwarded) {
        Arrival arrival = fromServer(request, forwarded);
        return new Original(arrival != null ? arrival : Arrival.from(request.getRemoteAddress(), forwarded));
    }

    /** A server's own handling of forwarded headers rewrites the request's address, but not the connection's. */
    private static @Nullable Arrival fromServer(ServerHttpRequest request, List<String> forwarded) {
        try {
            Object own = ServerHttpRequestDecorator.getNativeRequest(request);
            return NETTY && own instanceof HttpServerRequest netty
                    ? Arrival.from(netty.connectionRemoteAddress(), forwarded)
                    : Arrivals.of(own, forwarded);
        } catch (IllegalStateException | IllegalArgumentException withoutServer) {
            // As with a test's mock request.
            return null;
        }
    }
}
