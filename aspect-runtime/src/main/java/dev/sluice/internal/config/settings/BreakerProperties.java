package dev.sluice.internal.config.settings;

import dev.sluice.internal.engine.breaker.BreakerSettings;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a breaker. Each has a component, which Spring binds and IDEs complete, and a parsing constant.
 *
 * @param consecutiveFailures Open after this many failures in a row, then probe with one call. Off by default.
 * @param failureRate Open when this percentage of the calls in the window failed. Defaults to 50.
 * @param window What rates are measured over: a number of calls, or a time such as 30s. Defaults to 100 calls.
 * @param minimumCalls Calls needed in the window before the breaker can open. Defaults to 10, or the window if smaller.
 * @param openFor How long the breaker stays open before it lets probe calls through. Defaults to 10s.
 * @param halfOpenCalls Probe calls that decide whether to close. Defaults to 5, or to 1 with consecutive-failures.
 * @param fallback Handles refused and failed calls: a method's name, or forward:/path on a route.
 * @param slowCall Calls that take longer than this count as slow. Off by default.
 * @param slowCallRate Open when this percentage of the calls in the window were slow. Defaults to 50.
 * @param timeout Cancel a call that has not begun to respond after this long. Not for blocking methods.
 * @param recordExceptions If set, only these exceptions count as failures. Use fully qualified class names.
 * @param ignoreExceptions Exceptions that count as neither failure nor success. Use fully qualified class names.
 * @param failureStatuses HTTP statuses that count as failures, such as 429, 500-504 or 5xx. Defaults to 5xx.
 * @param maxConcurrent The most calls in flight on one instance. No cap by default.
 * @param adaptive Whether to adapt the cap on calls in flight to latency, up to max-concurrent or 1000. Off by default.
 * @param shared Whether the breaker opens on every instance once it has opened on a quorum of them. Needs Redis.
 * @param quorum How many instances must open a shared breaker before the rest follow. Defaults to 2, or all if fewer.
 * @param enabled Whether the breaker applies at all.
 * @param routes Ids of the gateway routes that the breaker applies to. Use * as a wildcard.
 * @param paths Patterns of the request paths that the breaker applies to, such as /api/**. Start one with ! to exclude it.
 * @param methods The HTTP methods to which paths applies. Defaults to all.
 * @param stage Whether paths applies before-security or after-security. Defaults to after-security.
 */
public record BreakerProperties(
        @Nullable String consecutiveFailures,
        @Nullable String failureRate,
        @Nullable String window,
        @Nullable String minimumCalls,
        @Nullable String openFor,
        @Nullable String halfOpenCalls,
        @Nullable String fallback,
        @Nullable String slowCall,
        @Nullable String slowCallRate,
        @Nullable String timeout,
        @Nullable List<String> recordExceptions,
        @Nullable List<String> ignoreExceptions,
        @Nullable List<String> failureStatuses,
        @Nullable String maxConcurrent,
        @Nullable String adaptive,
        @Nullable String shared,
        @Nullable String quorum,
        @Nullable String enabled,
        @Nullable List<String> routes,
        @Nullable List<String> paths,
        @Nullable List<String> methods,
        @Nullable String stage) {

    public static final Attributes ATTRIBUTES = new Attributes();

    public static final Attribute<Integer> CONSECUTIVE_FAILURES =
            ATTRIBUTES.shared("consecutive-failures", TextParser::positive);
    public static final Attribute<Float> FAILURE_RATE = ATTRIBUTES.shared("failure-rate", TextParser::percentage);
    public static final Attribute<BreakerSettings.Window> WINDOW =
            ATTRIBUTES.shared("window", BreakerProperties::readWindow);
    public static final Attribute<Integer> MINIMUM_CALLS = ATTRIBUTES.shared("minimum-calls", TextParser::positive);
    public static final Attribute<Duration> OPEN_FOR = ATTRIBUTES.shared("open-for", TimeParser::duration);
    public static final Attribute<Integer> HALF_OPEN_CALLS = ATTRIBUTES.shared("half-open-calls", TextParser::positive);
    public static final Attribute<Duration> SLOW_CALL = ATTRIBUTES.shared("slow-call", TimeParser::duration);
    public static final Attribute<Float> SLOW_CALL_RATE = ATTRIBUTES.shared("slow-call-rate", TextParser::percentage);
    public static final Attribute<Integer> MAX_CONCURRENT = ATTRIBUTES.shared("max-concurrent", TextParser::positive);
    public static final Attribute<Boolean> ADAPTIVE = ATTRIBUTES.shared("adaptive", TextParser::flag);
    public static final Attribute<Boolean> SHARED = ATTRIBUTES.shared("shared", TextParser::flag);
    public static final Attribute<Integer> QUORUM = ATTRIBUTES.shared("quorum", TextParser::positive);

    public static final Attribute<Duration> TIMEOUT = ATTRIBUTES.perUse("timeout", TimeParser::duration);
    public static final Attribute<List<String>> RECORD_EXCEPTIONS =
            ATTRIBUTES.perUse("record-exceptions", text -> TextParser.list(text, name -> name));
    public static final Attribute<List<String>> IGNORE_EXCEPTIONS =
            ATTRIBUTES.perUse("ignore-exceptions", text -> TextParser.list(text, name -> name));
    public static final Attribute<BitSet> FAILURE_STATUSES =
            ATTRIBUTES.perUse("failure-statuses", TextParser::statuses);

    /** The attributes that say when a breaker opens. They are all taken from one source. */
    public static final List<Attribute<?>> TRIPPING =
            List.of(CONSECUTIVE_FAILURES, FAILURE_RATE, WINDOW, MINIMUM_CALLS);

    private static BreakerSettings.Window readWindow(String text) {
        String calls = TextParser.clean(text).replaceFirst("(?i) ?calls?$", "");
        if (calls.matches("[^a-zA-Z]*")) {
            return new BreakerSettings.Window(TextParser.positive(calls), false);
        }
        Duration time = TimeParser.duration(text);
        if (time.toNanosPart() != 0 || time.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("write calls, such as 100, or whole seconds up to a day, such as 30s");
        }
        return new BreakerSettings.Window((int) time.toSeconds(), true);
    }
}
