package dev.sluice.internal.config.address;

import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a request came from.
 *
 * @param peer the address at the other end of the socket; null if it has none
 * @param forwarded the lines of the forwarded header
 */
public record RequestOrigin(@Nullable String peer, List<String> forwarded) {

    /** @param socket the peer's socket address, which has no IP address on a Unix socket */
    public static RequestOrigin from(@Nullable Object socket, List<String> forwarded) {
        return new RequestOrigin(
                socket instanceof InetSocketAddress inet && inet.getAddress() != null
                        ? inet.getAddress().getHostAddress()
                        : null,
                forwarded);
    }
}
