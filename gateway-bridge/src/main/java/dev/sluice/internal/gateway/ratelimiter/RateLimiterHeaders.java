package dev.sluice.internal.gateway.ratelimiter;

import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The headers of the gateway's limiter, as its properties name them. */
record RateLimiterHeaders(
        boolean included, String remaining, String replenishRate, String burstCapacity, String requestedTokens) {

    private static final String PREFIX = "spring.cloud.gateway.server.webflux.redis-rate-limiter.";
    private static final String OLD_PREFIX = "spring.cloud.gateway.redis-rate-limiter.";

    static RateLimiterHeaders from(Environment environment) {
        Binder binder = Binder.get(environment);
        return new RateLimiterHeaders(
                read(binder, "include-headers", Boolean.class, true),
                read(binder, "remaining-header", String.class, "X-RateLimit-Remaining"),
                read(binder, "replenish-rate-header", String.class, "X-RateLimit-Replenish-Rate"),
                read(binder, "burst-capacity-header", String.class, "X-RateLimit-Burst-Capacity"),
                read(binder, "requested-tokens-header", String.class, "X-RateLimit-Requested-Tokens"));
    }

    private static <T> T read(Binder binder, String name, Class<T> type, T absent) {
        return binder.bind(PREFIX + name, type)
                .orElseGet(() -> binder.bind(OLD_PREFIX + name, type).orElse(absent));
    }

    Map<String, String> of(RateLimiterArguments arguments, long tokensLeft) {
        Map<String, String> headers = new HashMap<>();
        if (included) {
            headers.put(remaining, Long.toString(tokensLeft));
            headers.put(replenishRate, Long.toString(arguments.replenishRate()));
            headers.put(burstCapacity, Long.toString(arguments.burstCapacity()));
            headers.put(requestedTokens, Long.toString(arguments.requestedTokens()));
        }
        return headers;
    }
}
