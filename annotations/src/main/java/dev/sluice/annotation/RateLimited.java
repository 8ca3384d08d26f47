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
 * <p>On a class it covers each public method, or each handler of a controller, and adds to their own limits.
 *
 * <p>Several limits on one call are charged all or none. Text attributes take {@code ${placeholders}}, and
 * {@code sluice.limits.<name>} in properties overrides any of them.
 */
@Documented
@Repeatable(RateLimited.List.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface RateLimited {

    /** The name in properties and headers. Uses of one name share one quota; an unnamed limit has its own. */
    String name() default "";

    /** How calls are counted. */
    Algorithm algo() default Algorithm.DEFAULT;

    /** Count per period, such as {@code "100/1m"}, {@code "10/s"} or {@code "5/30s"}. */
    String rate() default "";

    /** A token bucket's capacity (default: the rate's count), or the calls a leaky bucket holds (a second's worth). */
    long burst() default Long.MIN_VALUE;

    /** SpEL for whose quota a call uses, such as {@code "user ?: ip"}. Without it there is one quota for all. */
    String key() default "";

    /** SpEL for the permits that a call takes. Default 1; 0 is free. */
    String cost() default "";

    /** SpEL for whether the limit applies to a call. Default: always. */
    String condition() default "";

    /**
     * SpEL for the name of one of the limit's {@code tiers} in properties, a rate, or {@code unlimited}; directly, or as
     * a {@code Mono} or {@code CompletionStage}. An unknown tier gets the plain rate.
     */
    String tier() default "";

    /** How long a call may wait for a permit. Default: not at all, or in a leaky bucket until its turn. */
    String maxWait() default "";

    /** What answers a refused call; see {@link CircuitProtected#fallback}. */
    String fallback() default "";

    /**
     * SpEL over {@code status}, {@code #result} and {@code #exception} for whether the permit is given back after the
     * call, such as {@code "status < 300"}. A cancelled call stays charged.
     */
    String refundIf() default "";

    /** Once the quota is used up, refuse the key for this long. With {@link #refundIf}, only final charges count. */
    String blockFor() default "";

    /** Where a fixed window's days and months begin, such as {@code "Europe/Berlin"}. Default UTC. */
    String zone() default "";

    /** An idle token bucket cools to a third of its size and rate; under load it climbs back to full over this long. */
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
