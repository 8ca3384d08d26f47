package dev.sluice.internal.entry.http;

import dev.sluice.CallRejectedException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.RejectionRenderer;
import java.util.Map;

/** Renders the default body of a rejection (RFC 9457). It holds only fixed text and labels, which need no escaping. */
public final class ProblemJsonRenderer implements RejectionRenderer {

    private static final Map<Integer, String> TITLES = Map.of(
            400,
            "Bad Request",
            403,
            "Forbidden",
            429,
            "Too Many Requests",
            503,
            "Service Unavailable",
            504,
            "Gateway Timeout");

    @Override
    public Body render(CallRejectedException rejection) {
        String type = "about:blank";
        String policies = "";
        if (rejection instanceof RateLimitExceededException exceeded) {
            type = "https://iana.org/assignments/http-problem-types#quota-exceeded";
            policies = ",\"violated-policies\":[\"" + String.join("\",\"", exceeded.violatedPolicies()) + "\"]";
        }
        return new Body(
                "application/problem+json",
                "{\"type\":\"" + type + "\",\"title\":\"" + TITLES.get(rejection.status()) + "\",\"status\":"
                        + rejection.status() + ",\"detail\":\"" + rejection.reason() + "\"" + policies + "}");
    }
}
