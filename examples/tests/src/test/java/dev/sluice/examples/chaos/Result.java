package dev.sluice.examples.chaos;

import dev.sluice.examples.chaos.Gateways.Route;
import dev.sluice.examples.chaos.Traffic.Call;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What the callers saw of one fault.
 *
 * @param mended when the fault ended, on the traffic's clock
 * @param counted the route whose admissions are counted
 */
record Result(String fault, List<Call> calls, double mended, Route counted) {

    static final String HEADING = """
            | Fault | Calls | Admitted | Allowed | 5xx | Slowest, ms | Recovery, s |
            |---|--:|--:|--:|--:|--:|--:|
            """;

    Result(String fault, List<Call> calls, double mended) {
        this(fault, calls, mended, Route.LOCAL);
    }

    long admitted() {
        return on(counted).filter(call -> call.status() == 200).count();
    }

    /** The most that an exact limit could admit in this time. */
    long allowed() {
        if (counted == Route.DAILY) {
            return Gateways.PER_DAY;
        }
        if (counted == Route.HOT_WINDOW || counted == Route.HOT_BUCKET) {
            return Gateways.HOT_QUOTA;
        }
        double first = on(Route.LOCAL).mapToDouble(Call::sent).min().orElseThrow();
        double last = on(Route.LOCAL).mapToDouble(Call::answered).max().orElseThrow();
        return Gateways.PER_SECOND * (long) Math.ceil(last - first);
    }

    /** Answers that no limit explains. */
    long errors() {
        return calls.stream()
                .filter(call -> call.status() != 200 && call.status() != (call.route() == Route.WITNESS ? 503 : 429))
                .count();
    }

    List<Call> undecidedByRedis() {
        return on(Route.WITNESS).filter(call -> call.status() == 503).toList();
    }

    long slowestMillis() {
        return Math.round(1000
                * calls.stream()
                        .mapToDouble(call -> call.answered() - call.sent())
                        .max()
                        .orElseThrow());
    }

    /** Seconds from the fault's end to the last call that Redis did not decide. */
    double recovery() {
        return undecidedByRedis().stream()
                .mapToDouble(call -> call.answered() - mended)
                .reduce(0, Math::max);
    }

    Result only(Predicate<Call> kept) {
        return new Result(fault, calls.stream().filter(kept).toList(), mended, counted);
    }

    Stream<Call> on(Route route) {
        return calls.stream().filter(call -> call.route() == route);
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "| %s | %,d | %,d | %,d | %d | %,d | %.1f |",
                fault,
                calls.size(),
                admitted(),
                allowed(),
                errors(),
                slowestMillis(),
                recovery());
    }
}
