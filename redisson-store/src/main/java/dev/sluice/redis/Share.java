package dev.sluice.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.algorithm.Judge;
import dev.sluice.algorithm.Usage;
import dev.sluice.memory.UsageCache;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One account on this instance during an outage. It starts from what Redis last said, and counts each permit once for
 * every instance. So n instances together take what was left, and no more.
 */
final class Share extends UsageCache.Slot {
    private final int instances;
    Claim claim;

    /** The usage as Redis has it. Time frees permits of both alike, so Redis lacks the difference from {@code usage}. */
    private Usage inRedis;

    /** The last charge. Writing back under a later, smaller quota, such as a refused call's, could start a block. */
    private Claim charged;

    private long chargedAt;

    /** Whether it has a charge that Redis may carry out at any time. */
    boolean hasDoubtfulCharge;

    /** Whether it has given out requests for Redis, and so already counts any that come back. */
    boolean hasWrittenBack;

    Share(Claim claim, Usage known, int instances) {
        this.claim = claim;
        this.charged = claim;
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
        Request scaled = Request.adjust(claim.withCost(permits * instances), age);
        usage = after(scaled, requireNonNull(usage), now);
        inRedis = unsent ? inRedis.advance(claim.quota(), now) : after(scaled, inRedis, now);
        charged = permits > 0 ? claim : charged;
        hasDoubtfulCharge |= !unsent && permits > 0;
        chargedAt = permits > 0 ? Math.max(chargedAt, now - age) : chargedAt;
    }

    /** Lets a faster rate take the bucket over, as a refusal does in a store. False if there is nothing to take over. */
    boolean takeOver(long now) {
        if (!Judge.takesOver(claim, usage)) {
            return false;
        }
        usage = requireNonNull(usage).advance(claim.quota(), now);
        inRedis = inRedis.advance(claim.quota(), now);
        return true;
    }

    private static Usage after(Request request, Usage usage, long now) {
        @Nullable Usage[] usages = {usage};
        Judge.apply(request, usages, now);
        return requireNonNull(usages[0]);
    }

    /** Where it stands, in this instance's own permits. */
    Standing standing(long now) {
        Standing whole = Judge.apply(Request.peek(List.of(claim)), new Usage[] {usage}, now)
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
                requireNonNull(usage).advance(claim.quota(), now).used()
                        - inRedis.advance(claim.quota(), now).used());
    }

    /** The requests that give Redis what it lacks. From now on it is taken to have that.
     *
     * @param lastReset what was charged before this time is void
     */
    List<Request> takeUnsent(long now, long lastReset) {
        claim = charged;
        Usage current = requireNonNull(usage).advance(claim.quota(), now);
        boolean newBlock =
                current.blockedFor() > inRedis.advance(claim.quota(), now).blockedFor();
        long difference = difference(now);
        inRedis = current;
        hasWrittenBack = true;
        if (claim.quota().isBlock()) {
            return newBlock && chargedAt > lastReset ? List.of(Request.block(claim, current.blockedFor())) : List.of();
        }
        List<Usage.Charge> dated = current.newest(difference);
        List<Request> requests = new ArrayList<>();
        long sum = 0;
        for (Usage.Charge charge : dated.isEmpty() ? List.of(new Usage.Charge(chargedAt, difference)) : dated) {
            long permits = divide(sum + charge.permits()) - divide(sum);
            sum += charge.permits();
            if (permits > 0 && charge.at() > lastReset) {
                requests.add(Request.adjust(claim.withCost(permits), Math.max(0, now - charge.at())));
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
