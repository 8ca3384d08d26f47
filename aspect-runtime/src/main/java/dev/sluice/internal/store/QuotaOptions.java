package dev.sluice.internal.store;

import dev.sluice.internal.store.Quota.OnStoreFailure;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * The settings of a {@link Quota} that few limits use.
 *
 * @param zone where a fixed window's days and months begin
 * @param warmUp how long a token bucket takes to reach its full rate; 0 for no warm-up
 * @param blockFor how long a key that used up its quota stays refused; 0 for no block
 * @param concurrent how many calls of one key may be in progress, or {@link #ANY_NUMBER}
 * @param notifyAt the percentages of the capacity at which listeners are told, in ascending order
 * @param tiered whether the limit has tiers, so that calls under another quota may share a key's usage
 */
public record QuotaOptions(
        ZoneId zone,
        long warmUp,
        long blockFor,
        OnStoreFailure onStoreFailure,
        int concurrent,
        Cycle cycle,
        List<Integer> notifyAt,
        boolean tiered) {

    public static final int ANY_NUMBER = Integer.MAX_VALUE;
    public static final QuotaOptions NONE = new QuotaOptions(ZoneOffset.UTC, 0, 0);

    public QuotaOptions(ZoneId zone, long warmUp, long blockFor) {
        this(zone, warmUp, blockFor, OnStoreFailure.LOCAL);
    }

    public QuotaOptions(ZoneId zone, long warmUp, long blockFor, OnStoreFailure onStoreFailure) {
        this(zone, warmUp, blockFor, onStoreFailure, ANY_NUMBER, Cycle.CALENDAR, List.of(), false);
    }

    public QuotaOptions withConcurrent(int calls) {
        return new QuotaOptions(zone, warmUp, blockFor, onStoreFailure, calls, cycle, notifyAt, tiered);
    }

    public QuotaOptions withTiers() {
        return new QuotaOptions(zone, warmUp, blockFor, onStoreFailure, concurrent, cycle, notifyAt, true);
    }

    QuotaOptions withCycle(Cycle other) {
        return new QuotaOptions(zone, warmUp, blockFor, onStoreFailure, concurrent, other, notifyAt, tiered);
    }
}
