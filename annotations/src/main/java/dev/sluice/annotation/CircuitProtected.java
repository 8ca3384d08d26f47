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
 * <p>Exceptions and 5xx responses are failures. Exceptions that map to a 4xx, cancelled calls and Sluice's own
 * rejections are not. Text attributes accept {@code ${placeholders}}, and {@code sluice.breakers.<name>} in properties
 * overrides any attribute.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface CircuitProtected {

    /** The name in properties. Uses of one name share a breaker. Without a name, each method or route has its own. */
    String name() default "";

    /** Open after this many failures in a row, then probe with one trial call. Replaces {@link #failureRate}. */
    int consecutiveFailures() default Integer.MIN_VALUE;

    /** Open when this percentage of the calls in the {@link #window} failed. Default 50. */
    int failureRate() default Integer.MIN_VALUE;

    /** The calls that rates are measured over: a count (default {@code "100"}) or a time such as {@code "30s"}. */
    String window() default "";

    /** The calls needed in the window before the breaker can open. Default 10, or the window's size if smaller. */
    int minimumCalls() default Integer.MIN_VALUE;

    /** Calls that take longer than this, such as {@code "2s"}, count as slow. Off by default. */
    String slowCall() default "";

    /** Open when this percentage of the calls in the window were slow. Default 50. */
    int slowCallRate() default Integer.MIN_VALUE;

    /** Stop waiting, and count a failure, if a call has not begun to respond in this time. Not for blocking methods. */
    String timeout() default "";

    /** If set, only these exceptions are failures. Failing statuses and timeouts still count. */
    Class<? extends Throwable>[] recordExceptions() default {};

    /** Exceptions that count as neither failure nor success. The fallback is not called for them. */
    Class<? extends Throwable>[] ignoreExceptions() default {};

    /** The most calls in flight on one instance. Further calls are rejected at once, and do not count as failures. */
    int maxConcurrent() default Integer.MIN_VALUE;

    /** Whether to adapt the cap on calls in flight to their latency, up to {@link #maxConcurrent} or 1000. */
    boolean adaptive() default false;

    /** How long the breaker stays open before it lets trial calls through. Default {@code "10s"}. */
    String openFor() default "";

    /** How many trial calls decide whether the breaker closes. Default 5, or 1 with {@link #consecutiveFailures}. */
    int halfOpenCalls() default Integer.MIN_VALUE;

    /**
     * The name of a method of the same bean to call when a call is rejected or fails. It takes the same parameters, or
     * none, optionally followed by the exception. On a gateway route, write {@code "forward:/path"}.
     */
    String fallback() default "";
}
