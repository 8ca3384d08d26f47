package dev.sluice.internal.config.address;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Finds the client's address. A hop in the forwarded header counts only if a trusted proxy added it. */
public final class ClientAddressResolver {

    private static final Log log = LogFactory.getLog(ClientAddressResolver.class);

    /** Matches one hop, and captures its address without quotes, brackets, zone or port. */
    private static final Pattern HOP = Pattern.compile(
            "(?i)\"?(?:" + "\\[([\\da-f:.]+)(?:%[^]]*)?](?::\\w+)?|([\\d.]+)(?::\\w+)?|([\\da-f:.]+)(?:%[^\"]*)?)\"?");

    private static final int LONGEST_HOP = 512;

    private final List<IPAddress> trusted;
    private final String header;
    private final int ipv6Prefix;
    private final AtomicBoolean warned = new AtomicBoolean();

    public ClientAddressResolver(List<IPAddress> trusted, String header, int ipv6Prefix) {
        this.trusted = trusted;
        this.header = header;
        this.ipv6Prefix = ipv6Prefix;
    }

    public String header() {
        return header;
    }

    public boolean trustsAny() {
        return !trusted.isEmpty();
    }

    /** The client's address. If {@code grouped}, an IPv6 address is reduced to its prefix, such as its /64. */
    @Nullable
    public String of(RequestOrigin origin, boolean grouped) {
        String peer = origin.peer();
        if (peer == null || (origin.forwarded().isEmpty() && peer.indexOf(':') < 0)) {
            return peer;
        }
        IPAddress client = parse(peer);
        if (client == null) {
            return peer;
        }
        if (!origin.forwarded().isEmpty() && !isTrusted(client) && !warned.getAndSet(true)) {
            log.warn("Ignoring " + header + " from a peer that is not trusted, so all its clients count as one ip. "
                    + "If it is your proxy, add it to sluice.http.trusted-proxies");
        }
        List<String> hops = isTrusted(client) ? ForwardedHeaderParser.nearestFirst(origin.forwarded()) : List.of();
        for (int i = 0; i < hops.size() && isTrusted(client); i++) {
            IPAddress hop = parse(hops.get(i));
            if (hop == null) {
                // Hops beyond an unreadable one may be forged, so stop at the last trusted proxy.
                break;
            }
            client = hop;
        }
        return grouped ? keyOf(client) : client.toCanonicalString();
    }

    /**
     * Converts an address that an operator typed to the value of {@code ip} for that client. Empty if the text is not
     * an address; throws {@link IllegalArgumentException} for a CIDR block that spans several clients.
     */
    public Optional<String> key(String typed) {
        String[] parts = typed.strip().split("/", 2);
        IPAddress address = parts[0].matches("\\d+(\\.\\d+){3}(:\\d+)?|.*:.*:.*") ? parse(parts[0]) : null;
        if (address == null) {
            return Optional.empty();
        }
        int clientBits = address.isIPv6() ? ipv6Prefix : 32;
        if (parts.length == 2 && !(parts[1].matches("\\d{1,3}") && Integer.parseInt(parts[1]) >= clientBits)) {
            throw new IllegalArgumentException(
                    "key: that block is many clients, each with its own quota; give one address");
        }
        return Optional.of(keyOf(address));
    }

    private String keyOf(IPAddress address) {
        return (address.isIPv6() ? address.toPrefixBlock(ipv6Prefix) : address).toCanonicalString();
    }

    private boolean isTrusted(IPAddress address) {
        for (IPAddress proxies : trusted) {
            if (proxies.contains(address)) {
                return true;
            }
        }
        return false;
    }

    static @Nullable IPAddress parse(String hop) {
        Matcher parts = HOP.matcher(hop.length() > LONGEST_HOP ? "" : hop);
        if (!parts.matches()) {
            return null;
        }
        String text = parts.group(parts.group(1) != null ? 1 : parts.group(2) != null ? 2 : 3);
        IPAddress address = text.contains(".") || text.contains(":") ? new IPAddressString(text).getAddress() : null;
        return address != null && address.isIPv6() && address.isIPv4Convertible() ? address.toIPv4() : address;
    }
}
