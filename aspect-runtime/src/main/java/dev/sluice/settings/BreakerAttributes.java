package dev.sluice.settings;

import dev.sluice.breaker.BreakerPolicy;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** The settings of a breaker, besides those that it has in common with a limit. */
public final class BreakerAttributes {

    public static final Attribute<Integer> CONSECUTIVE_FAILURES =
            new Attribute<>("consecutive-failures", Text::positive);
    public static final Attribute<Float> FAILURE_RATE = new Attribute<>("failure-rate", Text::percentage);
    public static final Attribute<BreakerPolicy.Window> WINDOW = new Attribute<>("window", BreakerAttributes::window);
    public static final Attribute<Integer> MINIMUM_CALLS = new Attribute<>("minimum-calls", Text::positive);
    public static final Attribute<Duration> OPEN_FOR = new Attribute<>("open-for", Times::duration);
    public static final Attribute<Integer> HALF_OPEN_CALLS = new Attribute<>("half-open-calls", Text::positive);
    public static final Attribute<Duration> SLOW_CALL = new Attribute<>("slow-call", Times::duration);
    public static final Attribute<Float> SLOW_CALL_RATE = new Attribute<>("slow-call-rate", Text::percentage);
    public static final Attribute<Integer> MAX_CONCURRENT = new Attribute<>("max-concurrent", Text::positive);
    public static final Attribute<Boolean> ADAPTIVE = new Attribute<>("adaptive", Text::flag);
    public static final Attribute<Boolean> SHARED = new Attribute<>("shared", Text::flag);
    public static final Attribute<Integer> QUORUM = new Attribute<>("quorum", Text::positive);
    public static final Attribute<Duration> TIMEOUT = new Attribute<>("timeout", Times::duration);
    public static final Attribute<List<String>> RECORD_EXCEPTIONS =
            new Attribute<>("record-exceptions", text -> Text.list(text, name -> name));
    public static final Attribute<List<String>> IGNORE_EXCEPTIONS =
            new Attribute<>("ignore-exceptions", text -> Text.list(text, name -> name));
    public static final Attribute<BitSet> FAILURE_STATUSES = new Attribute<>("failure-statuses", Text::statuses);

    /** The way of tripping, which comes whole from one source. */
    public static final List<Attribute<?>> TRIPPING =
            List.of(CONSECUTIVE_FAILURES, FAILURE_RATE, WINDOW, MINIMUM_CALLS);

    /** These belong to the name, so its uses must agree on them. The rest belong to each use. */
    public static final List<Attribute<?>> OF_NAME = List.of(
            CONSECUTIVE_FAILURES,
            FAILURE_RATE,
            WINDOW,
            MINIMUM_CALLS,
            OPEN_FOR,
            HALF_OPEN_CALLS,
            SLOW_CALL,
            SLOW_CALL_RATE,
            MAX_CONCURRENT,
            ADAPTIVE,
            SHARED,
            QUORUM);

    public static final List<Attribute<?>> ALL = Stream.concat(
                    OF_NAME.stream(),
                    Stream.of(
                            TIMEOUT,
                            RECORD_EXCEPTIONS,
                            IGNORE_EXCEPTIONS,
                            FAILURE_STATUSES,
                            LimitAttributes.NAME,
                            LimitAttributes.FALLBACK,
                            LimitAttributes.ENABLED,
                            LimitAttributes.ROUTES))
            .toList();

    private BreakerAttributes() {}

    private static BreakerPolicy.Window window(String text) {
        String calls = Text.clean(text).replaceFirst("(?i) ?calls?$", "");
        if (calls.matches("[^a-zA-Z]*")) {
            return new BreakerPolicy.Window(Text.positive(calls), false);
        }
        Duration time = Times.duration(text);
        if (time.toNanosPart() != 0 || time.compareTo(Duration.ofDays(1)) > 0) {
            throw new IllegalArgumentException("write calls, such as 100, or whole seconds up to a day, such as 30s");
        }
        return new BreakerPolicy.Window((int) time.toSeconds(), true);
    }
}
