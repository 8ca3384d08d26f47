package dev.sluice.internal.config.address;

import java.util.ArrayList;
import java.util.List;

/** Parses a forwarded header: bare addresses as in X-Forwarded-For, or RFC 7239 elements as in Forwarded. */
final class ForwardedHeaderParser {

    private static final String FOR = "for=";

    private ForwardedHeaderParser() {}

    /** Each hop's address as written, nearest hop first. A hop with no address, or with several, gives "". */
    static List<String> nearestFirst(List<String> lines) {
        return splitFromRight(String.join(",", lines), ',').stream()
                .map(ForwardedHeaderParser::address)
                .toList();
    }

    private static String address(String hop) {
        List<String> parameters = splitFromRight(hop, ';');
        List<String> addresses = parameters.stream()
                .filter(parameter -> parameter.regionMatches(true, 0, FOR, 0, FOR.length()))
                .map(parameter -> parameter.substring(FOR.length()))
                .toList();
        if (addresses.isEmpty() && !parameters.isEmpty()) {
            String first = parameters.get(parameters.size() - 1);
            return first.contains("=") ? "" : first;
        }
        return addresses.size() == 1 ? addresses.get(0) : "";
    }

    /** Splits outside quotes. Starts at the right, so that a client's unclosed quote cannot swallow proxies' hops. */
    private static List<String> splitFromRight(String text, char separator) {
        List<String> parts = new ArrayList<>();
        boolean quoted = false;
        int end = text.length();
        for (int i = end - 1; i >= -1; i--) {
            if (i < 0 || (!quoted && text.charAt(i) == separator)) {
                String part = text.substring(i + 1, end).strip();
                if (!part.isEmpty()) {
                    parts.add(part);
                }
                end = i;
            } else if (text.charAt(i) == '"' && !isEscaped(text, i)) {
                quoted = !quoted;
            }
        }
        return parts;
    }

    private static boolean isEscaped(String text, int position) {
        int start = position;
        while (start > 0 && text.charAt(start - 1) == '\\') {
            start--;
        }
        return (position - start) % 2 == 1;
    }
}
