package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.ConcurrencyStore;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One limit's check of one call. It gets a tier, then a charge, then a balance. There is no lock: each step runs after
 * the future of the step before completes. If the limit has {@code refundIf} or {@code concurrent}, the permit
 * holds the check until the call ends.
 */
final class LimitCheck<C> implements Hold {

    final Limit<C> limit;
    final CompletableFuture<@Nullable String> tier;
    final String key;

    /** Links the call's checks. A separate list would double what a call with one limit allocates. */
    @Nullable
    LimitCheck<C> next;

    private final C call;
    private final long cost;
    private final Pipeline pipeline;
    private @Nullable Charge charge;
    private @Nullable Balance balance;
    private boolean counted;

    /** Set before {@link #tier} completes, and read after. */
    private boolean tierIsLate;

    LimitCheck(Limit<C> limit, String key, long cost, C call, Pipeline pipeline) {
        this.limit = limit;
        this.key = key;
        this.cost = cost;
        this.call = call;
        this.pipeline = pipeline;
        this.tier = limit.terms().tier().apply(call);
    }

    static Stream<LimitCheck<?>> from(@Nullable LimitCheck<?> first) {
        return Stream.<LimitCheck<?>>iterate(first, Objects::nonNull, check -> check.next);
    }

    static List<LimitStatus> statuses(@Nullable LimitCheck<?> first) {
        List<LimitStatus> all = new ArrayList<>(2);
        for (LimitCheck<?> check = first; check != null; check = check.next) {
            if (check.balance != null) {
                all.add(new LimitStatus(check.limit, check.charge().quota(), check.balance, check.counted));
            }
        }
        return all;
    }

    /** Uses the limit's own rate. The real tier may allow more calls, so this call never counts towards blockFor. */
    void giveUpOnTier() {
        tierIsLate = !tier.isDone();
        if (tier.complete(null)) {
            limit.counters().countLateTier();
        }
    }

    /** Creates the charge, once the tier is known. An unlimited tier gets no charge. */
    void resolve(boolean hasBreaker) {
        Quota quota = limit.tiers().of(tier.join(), key).orElse(null);
        if (quota != null && (quota.hasRate() || (quota.slots() != null && limit.holdsSlots()))) {
            boolean settlesLater = limit.terms().refundIf() != null;
            boolean provisional = hasBreaker || settlesLater || tierIsLate || quota.slots() != null;
            charge = new Charge(
                    quota,
                    UsageKey.of(quota, key),
                    cost,
                    limit.maxWait(),
                    provisional,
                    limit.holdsSlots(),
                    settlesLater && !limit.shadow());
        }
    }

    boolean isEnforced() {
        return charge != null && !limit.shadow();
    }

    boolean isShadow() {
        return charge != null && limit.shadow();
    }

    Charge charge() {
        return requireNonNull(charge);
    }

    void countWait(long micros) {
        if (limit.maxWait() > 0 && isEnforced()) {
            limit.counters().countWait(micros);
        }
    }

    void setBalance(Balance result) {
        balance = result;
    }

    /** Null until the store has returned a balance for this check. */
    @Nullable
    Balance balance() {
        return balance;
    }

    /** Keeps the charge, because the call will run, or a fallback will handle the breaker's refusal. */
    void accept(Permit permit) {
        counted = true;
        if (isCharged() && limit.terms().refundIf() == null) {
            makeFinal();
        }
        if (isGranted()
                && (charge().needsSlot() || (isCharged() && limit.terms().refundIf() != null))) {
            permit.hold(this);
        }
    }

    /** Refunds the charge, because the breaker or bulkhead refused the call and no fallback handles that. */
    void cancel() {
        if (isCharged()) {
            Balance charged = refund();
            balance = charged.withRemaining(
                    Math.min(charged.remaining() + cost, charge().quota().capacity()));
        }
        releaseSlots();
    }

    void releaseSlots() {
        if (balance != null) {
            ConcurrencyStore.release(balance.receipt());
        }
    }

    @Override
    public void settle(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos) {
        BiPredicate<C, Outcome> refundIf = isCharged() ? limit.terms().refundIf() : null;
        if (refundIf != null && outcome != null && refundIf.test(call, outcome)) {
            refund();
        } else if (refundIf != null && (outcome == null || !outcome.refused())) {
            makeFinal();
        }
        ConcurrencyStore.releaseUnsettled(requireNonNull(balance).receipt());
    }

    @Override
    public void release() {
        ConcurrencyStore.releaseRunning(requireNonNull(balance).receipt());
    }

    /** Only meaningful if every limit allowed the call. */
    private boolean isGranted() {
        return balance != null && balance.fits();
    }

    private boolean isCharged() {
        return isGranted() && cost > 0 && charge().quota().hasRate();
    }

    /** Does not wait for the refund, since the store applies requests in order. */
    private Balance refund() {
        Balance charged = requireNonNull(balance);
        var unused = pipeline.store().submit(StoreRequest.refund(charge(), charged.receipt()));

        return charged;
    }

    private void makeFinal() {
        if (!tierIsLate) {
            pipeline.confirm(charge());
        }
    }
}
