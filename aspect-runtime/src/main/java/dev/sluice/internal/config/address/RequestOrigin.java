package dev.sluice.internal.config.address;

import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a request came from: the socket peer's IP address, if any, and the lines of the forwarded header. */
public record RequestOrigin(@Nullable String peer, List<String> forwarded) {

    /** The peer is null if the socket has no IP address, as with a Unix socket. */
    public static RequestOrigin from(@Nullable Object socket, List<String> forwarded) {
        return new RequestOrigin(
                socket instanceof InetSocketAddress inet && inet.getAddress() != null
                        ? inet.getAddress().getHostAddress()
                        : null,
                forwarded);
    }
}
