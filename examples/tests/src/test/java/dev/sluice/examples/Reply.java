package dev.sluice.examples;

import java.net.http.HttpHeaders;

/** An HTTP response. */
public record Reply(int status, HttpHeaders headers, String body) {

    /** The header's values, joined as on one line; empty if there are none. */
    public String header(String name) {
        return String.join(", ", headers.allValues(name));
    }

    public long retryAfter() {
        return headers.firstValueAsLong("Retry-After").orElseThrow();
    }
}
