package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.UsageCache;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key's usage on this instance during an outage. It starts from the last usage that Redis reported, and counts each
 * permit once per instance: with 30 left, each of 3 instances allows 10. The {@link OutageStore}'s lock guards it.
 */
final class OutageShare extends UsageCache.Cell {
    private final int instances;
    Charge charge;

    /** The usage that Redis has. It drains as {@code usage} does, so the difference is what Redis still lacks. */
    private Usage inRedis;

    /** The last charge taken. Writing back under a later, smaller quota (a refused call's) could start a block. */
    private Charge charged;

    private long chargedAt;

    /** Whether a charge was sent without a reply, so that Redis may still apply it at any time. */
    boolean hasDoubtfulCharge;

    /** Whether {@link #takeUnsent} has run. If one of its requests fails, this share still counts the permits. */
    boolean hasWrittenBack;

    /** The receipt of the last call that was admitted. */
    Receipt newest = Receipt.NONE;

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

    /** Charges permits, or frees them if negative. {@code unsent} is false if Redis may already have the charge. */
    void charge(long permits, long age, boolean unsent, long now) {
        StoreRequest scaled = StoreRequest.adjust(charge.withCost(permits * instances), age);
        usage = after(scaled, requireNonNull(usage), now);
        inRedis = unsent ? inRedis.advance(charge.quota(), now) : after(scaled, inRedis, now);
        charged = permits > 0 ? charge : charged;
        hasDoubtfulCharge |= !unsent && permits > 0;
        chargedAt = permits > 0 ? Math.max(chargedAt, now - age) : chargedAt;
    }

    /** Switches a bucket to the charge's faster rate, as a refusal does in any store. False if it is not faster. */
    boolean speedUp(long now) {
        if (!RequestEvaluator.speedsUpBucket(charge, usage)) {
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

    /** The balance, with the remaining permits divided among the instances. */
    Balance balance(long now) {
        Balance whole = RequestEvaluator.apply(StoreRequest.peek(List.of(charge)), new Usage[] {usage}, now)
                .first();
        return whole.withRemaining(divide(whole.remaining()));
    }

    /** The permits in use that this instance has not yet sent to Redis. */
    long unsent(long now) {
        return divide(difference(now));
    }

    private long difference(long now) {
        return Math.max(
                0,
                requireNonNull(usage).advance(charge.quota(), now).used()
                        - inRedis.advance(charge.quota(), now).used());
    }

    /** Returns requests for the usage that Redis lacks, and marks it sent. Drops usage up to {@code lastReset}. */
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
