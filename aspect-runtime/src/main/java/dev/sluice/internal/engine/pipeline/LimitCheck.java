package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.UsageKey;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One limit's check of one call. It gets a tier and a billing date, then a charge, then a balance. There is no lock:
 * each step runs after the future of the step before completes.
 */
final class LimitCheck<C> {

    final Limit<C> limit;
    final String key;
    final C call;
    final long cost;

    /** Links the call's checks. A separate list would double what a call with one limit allocates. */
    @Nullable
    LimitCheck<C> next;

    private final CompletableFuture<@Nullable String> tier;
    private final CompletableFuture<@Nullable LocalDate> cycleStart;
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
        this.cycleStart = limit.terms().cycleStart().apply(call);
    }

    static Stream<LimitCheck<?>> from(@Nullable LimitCheck<?> first) {
        return Stream.<LimitCheck<?>>iterate(first, Objects::nonNull, check -> check.next);
    }

    static List<LimitStatus> statuses(@Nullable LimitCheck<?> first) {
        List<LimitStatus> all = List.of();
        for (LimitCheck<?> check = first; check != null; check = check.next) {
            if (check.balance != null) {
                all = Pipeline.append(
                        all, new LimitStatus(check.limit, check.charge().quota(), check.balance, check.counted));
            }
        }
        return all;
    }

    /** Null if the tier and the billing date are known. Otherwise it completes when they are, or a lookup has failed. */
    @Nullable
    CompletableFuture<?> lookups() {
        return isKnown(tier) && isKnown(cycleStart) ? null : CompletableFuture.allOf(tier, cycleStart);
    }

    private static boolean isKnown(CompletableFuture<?> value) {
        return value.isDone() && !value.isCompletedExceptionally();
    }

    /** Goes on with the limit's own rate, or with no date, for whichever is still missing. */
    void giveUpOnLookups() {
        tierIsLate = !tier.isDone();
        if (tier.complete(null)) {
            limit.counters().countLateTier();
        }
        cycleStart.complete(null);
    }

    /** The real tier may allow more calls, so a call whose tier came late never counts towards blockFor. */
    boolean tierIsLate() {
        return tierIsLate;
    }

    /** Creates the charge, once the lookups are done. An unlimited tier gets no charge. */
    void resolve(boolean mayBeRefusedLater) {
        Quota quota = limit.tiers().of(tier.join(), key).orElse(null);
        if (quota != null && (quota.hasRate() || (quota.slots() != null && limit.holdsSlots()))) {

            // A call that reserved nothing would pass however deep in debt its key is.
            long reserved = limit.terms().actualCost() != null ? Math.max(1, cost) : cost;
            charge = new Charge(
                    quota.startingOn(cycleStart.join()),
                    UsageKey.of(quota, key),
                    quota.hasRate() ? reserved : 0,
                    limit.maxWait(),
                    mayBeRefusedLater || limit.terms().settlesLater() || tierIsLate,
                    limit.slotUse(),
                    limit.terms().reserves());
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
        if (balance != null && balance.fits() && hasMoreToDo()) {
            new GrantedCharge<>(pipeline, this, balance).handTo(permit);
        }
    }

    /** False for the usual charge, which the store's verdict has dealt with for good. */
    private boolean hasMoreToDo() {
        return charge().provisional()
                || charge().needsSlotOrMark()
                || limit.terms().settlesLater()
                || !charge().quota().options().notifyAt().isEmpty();
    }

    /** Refunds the charge, because the breaker or bulkhead refused the call and no fallback handles that. */
    void cancel() {
        if (balance != null && balance.fits()) {
            new GrantedCharge<>(pipeline, this, balance).cancel();
            balance = balance.withRemaining(Math.min(
                    balance.remaining() + charge().cost(), charge().quota().capacity()));
        }
    }

    void releaseSlots() {
        if (balance != null) {
            balance.held().releaseAll();
        }
    }
}
