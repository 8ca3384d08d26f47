package dev.sluice.internal.store.algorithm;

import static dev.sluice.internal.store.algorithm.RequestEvaluator.advance;
import static dev.sluice.internal.store.algorithm.RequestEvaluator.balance;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies the requests that begin and end a lease. Their verdicts have only the balance of the leased permits. */
final class LeaseEvaluator {

    private LeaseEvaluator() {}

    /**
     * Dating permits ahead moves a window's log forward, which frees older permits early. The lease is charged those
     * too, and gives them back at its end. It is declined if they are many, since its holder may die with them.
     */
    static Verdict lease(StoreRequest request, @Nullable Usage[] usages, long now) {
        List<Charge> charges = request.charges();
        Charge permits = charges.get(0);
        Quota quota = permits.quota();
        Usage current = advance(quota, usages[0], now);
        Usage ahead = advance(quota, usages[0], now - request.age());
        long freedEarly = current.used() - ahead.used();

        Charge ledger = charges.get(1);
        Usage leases = advance(ledger.quota(), usages[1], now);
        boolean granted = 16 * freedEarly <= quota.capacity()
                && leavesAQuarter(permits, current)
                && leavesAQuarter(ledger, leases)
                && advance(charges.get(2).quota(), usages[2], now).used() == 0;
        if (!granted) {
            return new Verdict(false, List.of(balance(permits, current, 0, 0)));
        }

        Usage charged = ahead.take(quota, permits.cost() + freedEarly);
        Usage listed = leases.take(ledger.quota(), ledger.cost());
        usages[0] = charged;
        usages[1] = listed;
        Receipt receipt =
                new Receipt.Grant((Receipt.Position) charged.receipt(), listed.at(), permits.cost() + freedEarly);
        return new Verdict(true, List.of(balance(permits, charged, 0, 0).withReceipt(receipt)));
    }

    private static boolean leavesAQuarter(Charge charge, Usage usage) {
        return 4 * (usage.used() + charge.cost()) <= 3 * charge.quota().capacity();
    }

    /** If Redis has lost the ledger, it has lost the lease too, and a refund would free the permits of later calls. */
    static Verdict returnLease(StoreRequest request, @Nullable Usage[] usages, long now) {
        Receipt.Grant lease = (Receipt.Grant) request.receipt();
        Charge permits = request.charges().get(0);
        Charge ledger = request.charges().get(1);
        Usage listed = advance(ledger.quota(), usages[1], now);
        Usage unlisted = listed.refund(ledger.quota(), ledger.cost(), new Receipt.Position(lease.listedAt(), 0));
        usages[1] = unlisted;
        boolean wasDeleted = unlisted.used() == listed.used()
                && lease.listedAt() + ledger.quota().period() > listed.at();

        Usage usage = advance(permits.quota(), usages[0], now);
        if (!wasDeleted && permits.cost() > 0) {
            usage = usage.refund(permits.quota(), permits.cost(), lease.position());
            usages[0] = usage;
        }
        return new Verdict(true, List.of(balance(permits, usage, 0, 0)));
    }
}
