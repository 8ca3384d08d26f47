package dev.sluice.internal.store;

import dev.sluice.annotation.Algorithm;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An algorithm with its numbers, by which a store evaluates usage. It is sent with each request and never stored. */
public final class Quota {

    /** How calls are decided while a shared store is unavailable. */
    public enum OnStoreFailure {
        LOCAL,
        ALLOW,
        DENY
    }

    /** How long a shared store keeps a slot that is not renewed, as after its instance was killed. */
    public static final long SLOT_LIFE = 8 * Micros.SECOND;

    private final String name;
    private final Algorithm algorithm;
    private final Rate rate;
    private final long capacity;
    private final long ceiling;
    private final QuotaOptions options;
    private final QuotaRole role;
    private final long pace;
    private final long retention;
    private final @Nullable Quota replaced;
    private final @Nullable CalendarWindows calendar;
    private final @Nullable Quota strikes;
    private final @Nullable Quota block;
    private final @Nullable Quota slots;
    private final String storageName;

    /** By cycle, percentage or role. Cached, since calls are batched together only if they share one instance. */
    private final Map<Object, Quota> derived = new ConcurrentHashMap<>(0);

    public Quota(String name, Algorithm algorithm, Rate rate) {
        this(name, algorithm, rate, defaultCapacity(algorithm, rate));
    }

    public Quota(String name, Algorithm algorithm, Rate rate, long capacity) {
        this(name, algorithm, rate, capacity, QuotaOptions.NONE, QuotaRole.CALLS, null);
    }

    private Quota(
            String name,
            Algorithm algorithm,
            Rate rate,
            long capacity,
            QuotaOptions options,
            QuotaRole role,
            @Nullable Quota replaced) {
        this.name = name;
        this.algorithm = algorithm;
        this.rate = rate;
        this.capacity = rate.count() == 0 ? 0 : capacity;
        double perCentury = (double) Micros.CENTURY / rate.period() * rate.count();
        if (this.capacity > Math.min(perCentury, Rate.MAX_COUNT)) {
            throw new IllegalArgumentException(
                    "the burst must be at most " + Rate.MAX_COUNT + ", and refill within 100 years");
        }
        this.ceiling = this.capacity + (long) Math.min(perCentury, Rate.MAX_COUNT);
        this.options = options;
        this.role = role;
        this.replaced = replaced;
        this.retention = replaced != null && replaced.isBucket()
                ? (long) ((double) replaced.capacity * replaced.period() / Math.max(1, replaced.count()))
                : 0;
        this.pace = warmUp() > 0 ? BucketPace.ofWarming(rate) : BucketPace.of(rate);
        this.calendar =
                algorithm == Algorithm.FIXED_WINDOW ? CalendarWindows.of(rate, options.zone(), options.cycle()) : null;
        QuotaOptions blocking = new QuotaOptions(options.zone(), 0, options.blockFor(), options.onStoreFailure())
                .withCycle(options.cycle());
        Algorithm counting = algorithm == Algorithm.LEAKY_BUCKET ? Algorithm.TOKEN_BUCKET : algorithm;
        this.strikes = role == QuotaRole.CALLS && options.blockFor() > 0
                ? new Quota(name, counting, rate, capacity, blocking, QuotaRole.STRIKES, replaced)
                : null;
        this.block = role == QuotaRole.STRIKES
                ? new Quota(
                        name, Algorithm.TOKEN_BUCKET, Rate.BOUNDLESS, Rate.MAX_COUNT, blocking, QuotaRole.BLOCK, null)
                : null;
        this.slots = role == QuotaRole.CALLS && options.concurrent() != QuotaOptions.ANY_NUMBER
                ? slots(QuotaRole.SLOTS, options.concurrent())
                : null;
        this.storageName = name
                + switch (role) {
                    case CALLS -> ":" + kind();
                    case NOTICE -> ":n" + options.notifyAt().get(0) + kind();
                    case STRIKES -> ":b" + kind();
                    case BLOCK -> ":block";
                    case SLOTS -> ":slots";
                    case UNSETTLED -> ":unsettled";
                };
    }

    /** Slots are a sliding window, so that each expires by itself unless it is renewed. */
    private Quota slots(QuotaRole kind, long count) {
        QuotaOptions own = new QuotaOptions(ZoneOffset.UTC, 0, 0, options.onStoreFailure());
        return new Quota(name, Algorithm.SLIDING_WINDOW, new Rate(count, SLOT_LIFE), count, own, kind, null);
    }

    private String kind() {
        return switch (algorithm) {
            case SLIDING_WINDOW -> "s" + Micros.text(rate.period());
            case FIXED_WINDOW -> "f" + (calendar != null ? calendar : Micros.text(rate.period()));
            case TOKEN_BUCKET -> options.warmUp() > 0 ? "w" : "t";
            case LEAKY_BUCKET -> "l";
            case DEFAULT -> throw new IllegalArgumentException("a quota needs an algorithm");
        };
    }

    public Quota with(QuotaOptions other) {
        return new Quota(name, algorithm, rate, capacity, other, QuotaRole.CALLS, replaced);
    }

    /** This quota as a temporary override of {@code other}, whose usage must still be stored when the override ends. */
    public Quota replacing(Quota other) {
        return new Quota(name, algorithm, rate, capacity, other.options, QuotaRole.CALLS, other);
    }

    /** This quota for a customer with this billing date. Only a fixed window of months or years depends on that. */
    public Quota startingOn(@Nullable LocalDate date) {
        return date == null || calendar == null || rate.months() == 0
                ? this
                : derived.computeIfAbsent(
                        Cycle.of(date, rate.months()), cycle -> with(options.withCycle((Cycle) cycle)));
    }

    /** A quota of one permit in each of this quota's periods. Whoever takes it reports that percentage. */
    public Quota notice(int percent) {
        return derived.computeIfAbsent(
                percent,
                key -> new Quota(
                        name,
                        isBucket() ? Algorithm.SLIDING_WINDOW : algorithm,
                        new Rate(1, rate.period(), rate.months()),
                        1,
                        new QuotaOptions(
                                options.zone(),
                                0,
                                0,
                                OnStoreFailure.DENY,
                                QuotaOptions.ANY_NUMBER,
                                options.cycle(),
                                List.of(percent),
                                false),
                        QuotaRole.NOTICE,
                        null));
    }

    /** The quota for adjusting usage: the replaced one if an override's count is 0, since that records nothing. */
    public Quota forAdjustments() {
        return replaced != null && count() == 0 ? replaced : this;
    }

    /** The quota that this one overrides, or else this one. */
    public Quota beforeOverride() {
        return replaced != null ? replaced : this;
    }

    private static long defaultCapacity(Algorithm algorithm, Rate rate) {
        if (algorithm != Algorithm.LEAKY_BUCKET) {
            return rate.count();
        }
        return Math.min(Math.max(1, rate.count() * Micros.SECOND / rate.period()), Rate.MAX_COUNT);
    }

    public String name() {
        return name;
    }

    public Algorithm algorithm() {
        return algorithm;
    }

    public boolean isBucket() {
        return isBucket(algorithm);
    }

    public static boolean isBucket(Algorithm algorithm) {
        return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
    }

    /** Whether the quota spaces calls out, by delaying each until its turn. */
    public boolean delaysCalls() {
        return algorithm == Algorithm.LEAKY_BUCKET;
    }

    public Rate rate() {
        return rate;
    }

    /** False for a limit or tier that only has {@code concurrent}. */
    @SuppressWarnings("ReferenceEquality") // The same numbers, written in a setting, are an ordinary rate.
    public boolean hasRate() {
        return rate != Rate.BOUNDLESS || role != QuotaRole.CALLS;
    }

    public long count() {
        return rate.count();
    }

    public long period() {
        return rate.period();
    }

    /** The most that can be taken at once: a window's count, or a bucket's burst. */
    public long capacity() {
        return capacity;
    }

    /** The most usage that is recorded, debt included. The bound keeps every figure exact in a double. */
    public long ceiling() {
        return ceiling;
    }

    /** The rate as a {@link BucketPace} code. */
    public long pace() {
        return pace;
    }

    /** Extra time to keep a bucket's usage under an override: as long as the replaced quota takes to drain it all. */
    public long retention() {
        return retention;
    }

    public QuotaOptions options() {
        return options;
    }

    /** A fixed window's boundaries; null if they are just multiples of its period. */
    public @Nullable CalendarWindows calendar() {
        return calendar;
    }

    public long warmUp() {
        return algorithm == Algorithm.TOKEN_BUCKET ? options.warmUp() : 0;
    }

    /** The quota that counts this quota's strikes; null without {@code blockFor}. */
    public @Nullable Quota strikes() {
        return strikes;
    }

    /** The quota that holds the copy of a block; null unless this quota counts strikes. */
    @Nullable
    Quota block() {
        return block;
    }

    /** The quota that counts the calls in progress; null without {@code concurrent}. */
    public @Nullable Quota slots() {
        return slots;
    }

    /** The quota that counts the permits that may still be refunded. */
    public Quota unsettled() {
        return derived.computeIfAbsent(QuotaRole.UNSETTLED, key -> slots(QuotaRole.UNSETTLED, Rate.MAX_COUNT));
    }

    /** Whether a permit of this quota is a slot or a mark, which a call holds until it gives it back. */
    public boolean isHeldUntilReleased() {
        return role == QuotaRole.SLOTS || role == QuotaRole.UNSETTLED;
    }

    /** Whether a charge is all there is to a call: it gets no turn, and leads to no block or notice. */
    public boolean isPlain() {
        return hasRate()
                && !delaysCalls()
                && !isHeldUntilReleased()
                && options.blockFor() == 0
                && options.notifyAt().isEmpty();
    }

    /** False for strikes, since a refund cannot end a block that they have started. */
    public boolean isRefundable() {
        return blockFor() == 0;
    }

    /** Whether each instance may enforce a share in an outage. Not with blocks: a share would block a key too early. */
    public boolean isDivisible() {
        return options.blockFor() == 0;
    }

    public boolean isBlock() {
        return role == QuotaRole.BLOCK;
    }

    /** How long using up this quota blocks a key. 0 for a quota of calls, since its strikes start the block. */
    public long blockFor() {
        return role == QuotaRole.CALLS ? 0 : options.blockFor();
    }

    /** The name under which usage is stored. Two quotas share it exactly when each can read the other's usage. */
    public String storageName() {
        return storageName;
    }

    @Override
    public String toString() {
        return storageName + " " + rate + " capacity " + capacity;
    }
}
