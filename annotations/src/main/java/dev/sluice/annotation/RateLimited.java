package dev.sluice.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits how often a bean's method, or each route of a gateway's route bean, may be called.
 *
 * <p>On a class it covers each public method, or each handler of a controller, in addition to that method's own limits.
 *
 * <p>A call must pass all of its limits; if one rejects it, none is charged. Text attributes accept
 * {@code ${placeholders}}, and {@code sluice.limits.<name>} in properties overrides any attribute.
 */
@Documented
@Repeatable(RateLimited.List.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface RateLimited {

    /** The name in properties and headers. Uses of one name share one quota; an unnamed limit has its own. */
    String name() default "";

    /** The algorithm that counts calls. See {@link Algorithm#DEFAULT} for what applies if it is left out. */
    Algorithm algo() default Algorithm.DEFAULT;

    /** Permits per period, such as {@code "100/1m"}, {@code "10/s"} or {@code "5/30s"}. */
    String rate() default "";

    /** A bucket's capacity. Default: the rate's count for a token bucket, one second's calls for a leaky bucket. */
    long burst() default Long.MIN_VALUE;

    /** The most calls of one key that may be in progress at once, on all instances together. It needs no rate. */
    int concurrent() default Integer.MIN_VALUE;

    /** SpEL for whose quota a call uses, such as {@code "user ?: ip"}. By default all calls share one quota. */
    String key() default "";

    /** SpEL for the permits that a call takes. Default 1; 0 is free. */
    String cost() default "";

    /** SpEL for whether the limit applies to a call. Default: always. */
    String condition() default "";

    /**
     * SpEL for the call's tier: a name from the limit's {@code tiers} in properties, a rate, or {@code unlimited}. It
     * may return a {@code Mono} or {@code CompletionStage}. An unknown tier gets the limit's own {@link #rate}.
     */
    String tier() default "";

    /** How long a call may wait for a permit. Default: not at all, or in a leaky bucket until its turn. */
    String maxWait() default "";

    /** The method to call when this limit rejects a call. It is written as for {@link CircuitProtected#fallback}. */
    String fallback() default "";

    /**
     * SpEL over {@code status}, {@code responseHeader}, {@code #result} and {@code #exception} for whether the permit
     * is given back after the call, such as {@code "status < 300"}. A cancelled call stays charged.
     */
    String refundIf() default "";

    /**
     * SpEL for what the call really cost, evaluated when it has ended. {@link #cost} is then a reservation, and the
     * difference is refunded or charged. It sees what {@link #refundIf} sees. If it is null, the reservation stands.
     */
    String actualCost() default "";

    /** How long to reject a key once it has used up its quota. Calls that {@link #refundIf} refunds do not count. */
    String blockFor() default "";

    /** The time zone in which a fixed window's days and months begin, such as {@code "Europe/Berlin"}. Default UTC. */
    String zone() default "";

    /**
     * SpEL for the customer's billing date, on which a fixed window of months or years renews. It gives a
     * {@code LocalDate}, an {@code Instant} or ISO text, directly or in a {@code Mono} or {@code CompletionStage}.
     */
    String cycleStart() default "";

    /** How long a new or idle token bucket takes, under load, to rise from a third of its burst and rate to all. */
    String warmUp() default "";

    /** Holds repeated limits. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface List {
        /** The limits. */
        RateLimited[] value();
    }
}
