package dev.sluice.internal.gateway.ratelimiter;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.Map;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** A filter's {@code redis-rate-limiter.*} arguments. The gateway's class for them differs between its versions. */
record RateLimiterArguments(long replenishRate, long burstCapacity, long requestedTokens) {

    private static final String PREFIX = "redis-rate-limiter.";

    static boolean areIn(Map<String, Object> filter) {
        return filter.keySet().stream().anyMatch(name -> name.startsWith(PREFIX));
    }

    /** Uses the same defaults and minimums as the gateway. */
    static RateLimiterArguments of(String route, Map<String, Object> filter) {
        Binder binder = new Binder(new MapConfigurationPropertySource(filter));
        return new RateLimiterArguments(
                read(route, binder, "replenishRate", 0, 1),
                read(route, binder, "burstCapacity", 1, 0),
                read(route, binder, "requestedTokens", 1, 1));
    }

    private static long read(String route, Binder binder, String name, long absent, long least) {
        String fix = PREFIX + name + " must be given as a whole number, " + least + " or more";
        try {
            long value = binder.bind(
                            ConfigurationPropertyName.adapt(PREFIX + name, '.').toString(), Long.class)
                    .orElse(absent);
            if (value < least) {
                throw fault(route, fix);
            }
            return value;
        } catch (BindException e) {
            throw fault(route, fix);
        }
    }

    static MisconfigurationException fault(String route, String problem) {
        return new MisconfigurationException("RequestRateLimiter on route " + route, problem);
    }
}
