package dev.sluice.neighbours;

import java.util.regex.Pattern;

/** A library on the tests' class path, whose auto-configuration runs only in the applications that ask for it. */
public enum Library {
    ACTUATOR("actuat|health|metrics|micrometer|observation|endpoint|management"),
    CLOUD_CIRCUIT_BREAKER("cloud\\.circuitbreaker"),
    FEIGN("openfeign"),
    GATEWAY("gateway"),
    GRAPHQL("graphql"),
    REDIS_STORE("sluice\\.autoconfigure\\.redis"),
    RESILIENCE4J("resilience4j"),
    SECURITY("security"),
    TRACING("tracing|sleuth"),
    WEBSOCKET("websocket");

    private final Pattern names;

    Library(String names) {
        this.names = Pattern.compile(names, Pattern.CASE_INSENSITIVE);
    }

    boolean owns(String autoConfiguration) {
        return names.matcher(autoConfiguration).find();
    }
}
