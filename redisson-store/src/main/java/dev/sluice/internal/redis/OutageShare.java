package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.UsageCache;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One account on this instance during an outage. It starts from what Redis last said, and counts each permit once for
 * every instance. So n instances together take what was left, and no more.
 */
final class OutageShare extends UsageCache.Slot {
    private final int instances;
    Charge charge;

    /** The usage as Redis has it. Time frees permits of both alike, so Redis lacks the difference from {@code usage}. */
    private Usage inRedis;

    /** The last charge. Writing back under a later, smaller quota, such as a refused call's, could start a block. */
    private Charge charged;

    private long chargedAt;

    /** Whether it has a charge that Redis may carry out at any time. */
    boolean hasDoubtfulCharge;

    /** Whether it has given out requests for Redis, and so already counts any that come back. */
    boolean hasWrittenBack;

    OutageShare(Charge charge, Usage known, int instances) {
        this.charge = charge;
        this.charged = charge;
        this.instances = instances;
        this.inRedis = known;
        this.usage = known;
    }

    boolean isDivided() {
        return instances > 1;
    }

    /**
     * Charges so many permits, or frees them if negative.
     *
     * @param unsent false if Redis may have the charge already
     */
    void charge(long permits, long age, boolean unsent, long now) {
        StoreRequest scaled = StoreRequest.adjust(charge.withCost(permits * instances), age);
        usage = after(scaled, requireNonNull(usage), now);
        inRedis = unsent ? inRedis.advance(charge.quota(), now) : after(scaled, inRedis, now);
        charged = permits > 0 ? charge : charged;
        hasDoubtfulCharge |= !unsent && permits > 0;
        chargedAt = permits > 0 ? Math.max(chargedAt, now - age) : chargedAt;
    }

    /** Lets a faster rate take the bucket over, as a refusal does in a store. False if there is nothing to take over. */
    boolean takeOver(long now) {
        if (!RequestEvaluator.takesOver(charge, usage)) {
            return false;
        }
        usage = requireNonNull(usage).advance(charge.quota(), now);
        inRedis = inRedis.advance(charge.quota(), now);
        return true;
    }

    private static Usage after(StoreRequest request, Usage usage, long now) {
        @Nullable Usage[] usages = {usage};
        RequestEvaluator.apply(request, usages, now);
        return requireNonNull(usages[0]);
    }

    /** Where it stands, in this instance's own permits. */
    Balance balance(long now) {
        Balance whole = RequestEvaluator.apply(StoreRequest.peek(List.of(charge)), new Usage[] {usage}, now)
                .first();
        return whole.withRemaining(divide(whole.remaining()));
    }

    /** How many of the permits in use Redis has yet to hear of. */
    long unsent(long now) {
        return divide(difference(now));
    }

    private long difference(long now) {
        return Math.max(
                0,
                requireNonNull(usage).advance(charge.quota(), now).used()
                        - inRedis.advance(charge.quota(), now).used());
    }

    /** The requests that give Redis what it lacks. From now on it is taken to have that.
     *
     * @param lastReset what was charged before this time is void
     */
    List<StoreRequest> takeUnsent(long now, long lastReset) {
        charge = charged;
        Usage current = requireNonNull(usage).advance(charge.quota(), now);
        boolean newBlock =
                current.blockedFor() > inRedis.advance(charge.quota(), now).blockedFor();
        long difference = difference(now);
        inRedis = current;
        hasWrittenBack = true;
        if (charge.quota().isBlock()) {
            return newBlock && chargedAt > lastReset
                    ? List.of(StoreRequest.block(charge, current.blockedFor()))
                    : List.of();
        }
        List<Usage.Entry> dated = current.newest(difference);
        List<StoreRequest> requests = new ArrayList<>();
        long sum = 0;
        for (Usage.Entry entry : dated.isEmpty() ? List.of(new Usage.Entry(chargedAt, difference)) : dated) {
            long permits = divide(sum + entry.permits()) - divide(sum);
            sum += entry.permits();
            if (permits > 0 && entry.at() > lastReset) {
                requests.add(StoreRequest.adjust(charge.withCost(permits), Math.max(0, now - entry.at())));
            }
        }
        return requests;
    }

    private long divide(long permits) {
        return -Math.floorDiv(-permits, instances);
    }

    @Override
    protected int bytes() {
        return 80 + super.bytes() + inRedis.bytes();
    }
}
