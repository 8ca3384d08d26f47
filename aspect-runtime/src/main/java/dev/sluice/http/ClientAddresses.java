package dev.sluice.http;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Finds the client's address, believing forwarded headers only as far as trusted proxies wrote them. */
public final class ClientAddresses {

    private static final Log log = LogFactory.getLog(ClientAddresses.class);

    /** An address, bare or as {@code Forwarded} has it, without quotes, brackets, zone or port. */
    private static final Pattern HOP = Pattern.compile("(?i)(?:.*?\\bfor=)?\"?(?:"
            + "\\[([\\da-f:.]+)(?:%[^]]*)?](?::\\w+)?|([\\d.]+)(?::\\w+)?|([\\da-f:.]+)(?:%[^;\"]*)?)\"?(?:;.*)?");

    private static final int LONGEST_HOP = 512;

    private final List<IPAddress> trusted;
    private final String header;
    private final int ipv6Prefix;
    private final AtomicBoolean hinted = new AtomicBoolean();

    public ClientAddresses(List<IPAddress> trusted, String header, int ipv6Prefix) {
        this.trusted = trusted;
        this.header = header;
        this.ipv6Prefix = ipv6Prefix;
    }

    /** The name of the forwarded header. */
    public String header() {
        return header;
    }

    /** @param grouped whether an IPv6 address stands for its whole prefix */
    @Nullable
    String of(Arrival arrival, boolean grouped) {
        String peer = arrival.peer();
        if (peer == null || (arrival.forwarded().isEmpty() && peer.indexOf(':') < 0)) {
            return peer;
        }
        IPAddress client = parse(peer);
        if (client == null) {
            return peer;
        }
        if (!arrival.forwarded().isEmpty() && !isTrusted(client) && !hinted.getAndSet(true)) {
            log.warn("Ignoring " + header + " from a peer that is not trusted, so all its clients count as one ip. "
                    + "If it is your proxy, add it to sluice.http.trusted-proxies");
        }
        String[] hops = StringUtils.tokenizeToStringArray(String.join(",", arrival.forwarded()), ",");
        for (int i = hops.length - 1; i >= 0 && isTrusted(client); i--) {
            IPAddress hop = parse(hops[i]);
            if (hop == null) {
                // What lies beyond a hop that cannot be read may have been written by anyone.
                break;
            }
            client = hop;
        }
        return (grouped && client.isIPv6() ? client.toPrefixBlock(ipv6Prefix) : client).toCanonicalString();
    }

    private boolean isTrusted(IPAddress address) {
        for (IPAddress proxies : trusted) {
            if (proxies.contains(address)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable IPAddress parse(String hop) {
        Matcher parts = HOP.matcher(hop.length() > LONGEST_HOP ? "" : hop);
        if (!parts.matches()) {
            return null;
        }
        String text = parts.group(parts.group(1) != null ? 1 : parts.group(2) != null ? 2 : 3);
        IPAddress address = text.contains(".") || text.contains(":") ? new IPAddressString(text).getAddress() : null;
        return address != null && address.isIPv6() && address.isIPv4Convertible() ? address.toIPv4() : address;
    }
}
