package dev.sluice.pipeline;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One use of a limit.
 *
 * @param name its name for operators
 * @param label its name for clients, in characters that are safe in headers and JSON
 * @param patience how long a call may wait, in microseconds
 * @param shadow whether it only counts
 */
public record Limit(
        String name,
        String label,
        Tiers tiers,
        Tally tally,
        Terms terms,
        OnMissingKey onMissingKey,
        long patience,
        @Nullable String fallback,
        boolean shadow) {

    /** What becomes of a call that has no key. */
    public enum OnMissingKey {
        SHARED,
        DENY,
        SKIP
    }

    /**
     * What a limit reads from each call.
     *
     * @param key gives null if the call has none
     * @param cost gives a negative number if the call has no valid one
     * @param tier completes with null if the call has none
     * @param refundIf null if every charge is final; it never throws
     */
    public record Terms(
            Predicate<Call> condition,
            Function<Call, @Nullable String> key,
            ToLongFunction<Call> cost,
            Function<Call, CompletableFuture<@Nullable String>> tier,
            @Nullable BiPredicate<Call, Outcome> refundIf) {

        public static final long INVALID_COST = -1;

        public Terms(
                Predicate<Call> condition,
                Function<Call, @Nullable String> key,
                ToLongFunction<Call> cost,
                Function<Call, CompletableFuture<@Nullable String>> tier) {
            this(condition, key, cost, tier, null);
        }
    }

    /** The same for every use of its name. */
    public String id() {
        return tiers.plain().name();
    }
}
