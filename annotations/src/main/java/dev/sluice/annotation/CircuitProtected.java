package dev.sluice.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stops calling a bean's method, or each route of a gateway's route bean, while it keeps failing.
 *
 * <p>On a class it covers each public method, or each handler of a controller, that has no breaker of its own.
 *
 * <p>Failures are exceptions and 5xx answers. Exceptions that stand for a 4xx, cancelled calls and Sluice's own
 * refusals are not. Text attributes take {@code ${placeholders}}, and {@code sluice.breakers.<name>} in properties
 * overrides any of them.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface CircuitProtected {

    /** The name in properties. Uses of one name share one breaker; an unnamed breaker is its method's or route's. */
    String name() default "";

    /** Open after this many failures in a row, then probe with one call. Replaces {@link #failureRate}. */
    int consecutiveFailures() default Integer.MIN_VALUE;

    /** Open when this percentage of the calls in the {@link #window} failed. Default 50. */
    int failureRate() default Integer.MIN_VALUE;

    /** What rates are measured over: {@code "100"} calls (the default) or a time such as {@code "30s"}. */
    String window() default "";

    /** Calls needed in the window before it can open. Default 10, or the window if that is smaller. */
    int minimumCalls() default Integer.MIN_VALUE;

    /** Calls that take longer than this count as slow. Off by default. */
    String slowCall() default "";

    /** Open when this percentage of the calls in the window were slow. Default 50. */
    int slowCallRate() default Integer.MIN_VALUE;

    /** Give up a call that has not begun to answer after this long, and count a failure. Not for blocking methods. */
    String timeout() default "";

    /** If given, the only exceptions that are failures. Statuses and timeouts count all the same. */
    Class<? extends Throwable>[] recordExceptions() default {};

    /** Exceptions that count for nothing, and that no fallback answers. */
    Class<? extends Throwable>[] ignoreExceptions() default {};

    /** The most calls in flight on one instance. Others are refused at once, and are no failures. */
    int maxConcurrent() default Integer.MIN_VALUE;

    /** Whether to find that cap from latency, up to {@link #maxConcurrent} or 1000. */
    boolean adaptive() default false;

    /** How long it stays open before it probes. Default {@code "10s"}. */
    String openFor() default "";

    /** Probes that decide whether it closes. Default 5, or 1 with {@link #consecutiveFailures}. */
    int halfOpenCalls() default Integer.MIN_VALUE;

    /**
     * What answers refusals and failures: a method of the same bean with the same parameters, or none, optionally
     * followed by the exception. On a route, {@code "forward:/path"}.
     */
    String fallback() default "";
}
