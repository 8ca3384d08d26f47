package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies a request to usage and returns the verdict. Every store uses this class, so stores cannot disagree. */
public final class RequestEvaluator {

    private RequestEvaluator() {}

    /** @param usages each charge's usage, or null for none; the elements that change are replaced in place */
    public static Verdict apply(StoreRequest request, @Nullable Usage[] usages, long now) {
        List<Charge> charges = request.charges();
        if (usages.length == 1) {
            // Most requests have one charge, and allocating arrays would cost as much as evaluating it.
            Usage current = advance(charges.get(0).quota(), usages[0], now);
            boolean allowed = fits(request, charges.get(0), current);
            return new Verdict(allowed, List.of(carryOut(request, 0, allowed, current, usages, now)));
        }
        if (request.kind() == StoreRequest.Kind.LEASE) {
            return LeaseEvaluator.lease(request, usages, now);
        }
        if (request.kind() == StoreRequest.Kind.RETURN) {
            return LeaseEvaluator.returnLease(request, usages, now);
        }
        Usage[] current = new Usage[usages.length];
        boolean allowed = true;
        for (int i = 0; i < current.length; i++) {
            current[i] = advance(charges.get(i).quota(), usages[i], now);
            allowed &= fits(request, charges.get(i), current[i]);
        }
        // The second charge of an adjustment or a reset is a ledger of leases.
        allowed &= request.kind().decidesACall() || current[1].used() == 0;
        Balance[] balances = new Balance[usages.length];
        for (int i = 0; i < current.length; i++) {
            balances[i] = carryOut(request, i, allowed, current[i], usages, now);
        }
        return new Verdict(allowed, List.of(balances));
    }

    /** The usage after a charge of at least 1 that delays no call; null if it does not fit. */
    public static @Nullable Usage takeIfItFits(Charge charge, @Nullable Usage usage, long now) {
        Usage current = advance(charge.quota(), usage, now);
        return retryAfter(charge, current) == 0 ? current.take(charge.quota(), charge.cost()) : null;
    }

    private static boolean fits(StoreRequest request, Charge charge, Usage usage) {
        return !request.kind().decidesACall() || retryAfter(charge, usage) == 0;
    }

    private static Balance carryOut(
            StoreRequest request, int index, boolean allowed, Usage before, @Nullable Usage[] usages, long now) {
        Charge charge = request.charges().get(index);
        if (request.kind() == StoreRequest.Kind.RESET && allowed) {
            usages[index] = afterReset(charge.quota(), before, request.age(), now);
            return balance(charge, advance(charge.quota(), usages[index], now), 0, 0);
        }

        if (!allowed || request.kind() == StoreRequest.Kind.PEEK) {
            if (request.kind() == StoreRequest.Kind.ACQUIRE && speedsUpBucket(charge, usages[index])) {
                usages[index] = before;
            }
            return balance(charge, before, retryAfter(charge, before), 0);
        }
        if (charge.cost() == 0 || charge.quota().count() == 0) {
            return balance(charge, before, 0, 0);
        }
        Usage after = change(request, charge, before);
        usages[index] = after;
        return balance(charge, after, 0, request.kind() == StoreRequest.Kind.ACQUIRE ? turn(charge, before) : 0);
    }

    private static @Nullable Usage afterReset(Quota quota, Usage usage, long age, long now) {
        return age > 0 && quota.count() > 0 ? usage.keepAfter(quota, now - age) : null;
    }

    /** Whether even a refused charge changes the usage, because its quota's faster pace replaces the bucket's. */
    public static boolean speedsUpBucket(Charge charge, @Nullable Usage usage) {
        return usage != null
                && usage.pace() > charge.quota().pace()
                && charge.cost() > 0
                && charge.quota().count() > 0;
    }

    /** How long after {@code now} a store must keep this usage. */
    public static long timeToLive(Quota quota, Usage usage, long now) {
        long ahead = usage.at() - now;
        Usage current = ahead >= 0 ? usage : usage.advance(quota, now);
        return Math.max(0, ahead) + current.timeToIdle(quota) + quota.retention();
    }

    static Usage advance(Quota quota, @Nullable Usage usage, long now) {
        return usage == null ? Usage.none(quota, now) : usage.advance(quota, now);
    }

    private static Usage change(StoreRequest request, Charge charge, Usage usage) {
        Quota quota = charge.quota();
        if (request.kind() == StoreRequest.Kind.ACQUIRE) {
            return usage.take(quota, charge.cost());
        }
        if (request.kind().hasReceipt()) {
            Usage refunded = usage.refund(quota, charge.cost(), (Receipt.Position) request.receipt());
            return request.kind() == StoreRequest.Kind.RENEW ? refunded.take(quota, charge.cost()) : refunded;
        }
        long permits = Math.min(charge.cost(), Math.max(0, quota.ceiling() - usage.used()));
        return permits > 0
                ? usage.take(quota, permits, request.age())
                : usage.release(quota, Math.min(-permits, usage.used()));
    }

    private static long retryAfter(Charge charge, Usage usage) {
        Quota quota = charge.quota();
        if (quota.count() == 0 || charge.cost() > quota.capacity()) {
            return Micros.FOREVER;
        }
        if (charge.cost() == 0) {
            return usage.blockedFor();
        }
        long excess = usage.used() + charge.cost() - quota.capacity();
        long untilRoom = excess > 0 ? usage.timeToFree(quota, excess) : 0;
        return Math.max(Math.max(untilRoom, usage.blockedFor()), turn(charge, usage) - charge.maxWait());
    }

    /** How long a charge must wait for the calls before it, in a quota that spaces calls out. */
    public static long turn(Charge charge, Usage usage) {
        return charge.quota().delaysCalls() ? usage.timeToIdle(charge.quota()) : 0;
    }

    public static Balance balance(Charge charge, Usage usage, long retryAfter, long turn) {
        Quota quota = charge.quota();
        long used = usage.used();
        long room = quota.capacity() - used;
        long reset = used == 0 || quota.count() == 0 ? 0 : usage.timeToFree(quota, Math.max(1, 1 - room));
        long blocked = usage.blockedFor();
        return new Balance(
                blocked > 0 ? 0 : Math.max(0, room),
                usage.charged(),
                blocked > 0 && room > 0 ? blocked : Math.max(blocked, reset),
                quota.count() == 0 ? 0 : Math.max(blocked, usage.timeToReset(quota)),
                retryAfter,
                false,
                turn,
                blocked,
                usage.receipt());
    }
}
