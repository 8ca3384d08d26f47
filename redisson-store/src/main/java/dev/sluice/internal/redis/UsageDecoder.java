package dev.sluice.internal.redis;

import dev.sluice.internal.store.BucketPace;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.algorithm.BlockableUsage;
import dev.sluice.internal.store.algorithm.BucketUsage;
import dev.sluice.internal.store.algorithm.FixedWindowUsage;
import dev.sluice.internal.store.algorithm.SlidingWindowUsage;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.algorithm.WarmUpBucketUsage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;

/** Reads the values that the script writes: each is a row of little-endian doubles. */
final class UsageDecoder {

    private UsageDecoder() {}

    static DoubleBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    }

    static Usage read(Quota quota, byte[] value) {
        DoubleBuffer numbers = numbers(value);
        if (quota.blockFor() > 0) {
            return new BlockableUsage((long) numbers.get(), read(quota, numbers));
        }
        if (quota.warmUp() > 0) {
            return warming(quota, (long) numbers.get(), (long) numbers.get(), (BucketUsage) read(quota, numbers));
        }
        return read(quota, numbers);
    }

    /** Decodes a warm-up bucket, whose reserve is in the pace's low bits. Without a pace, the quota's is assumed. */
    private static Usage warming(Quota quota, long at, long warmth, BucketUsage stored) {
        if (stored.pace() == BucketPace.UNKNOWN) {
            return WarmUpBucketUsage.of(quota, at, warmth, 0, stored);
        }
        long code = stored.pace() % BucketPace.WARMING_STEP;
        long shift = Math.max(0, (code >> (WarmUpBucketUsage.RESERVE_BITS - 1)) - 1);
        long reserve = (code - (shift << (WarmUpBucketUsage.RESERVE_BITS - 1))) << shift;
        BucketUsage bucket = new BucketUsage(
                stored.at(), stored.used(), stored.fraction(), stored.pace() - code, stored.taken(), stored.since());
        return new WarmUpBucketUsage(at, warmth, reserve, bucket);
    }

    private static Usage read(Quota quota, DoubleBuffer numbers) {
        long at = (long) numbers.get();
        long used = (long) numbers.get();
        return switch (quota.algorithm()) {
            case TOKEN_BUCKET, LEAKY_BUCKET ->
                new BucketUsage(
                        at,
                        used,
                        numbers.get(),
                        Math.max(BucketPace.UNKNOWN, (long) numbers.get()),
                        (long) numbers.get(),
                        (long) numbers.get());
            case FIXED_WINDOW -> new FixedWindowUsage(at, used, (long) numbers.get(), (long) numbers.get());
            case SLIDING_WINDOW, DEFAULT -> {
                long[] entries = new long[numbers.remaining()];
                for (int i = 0; i < entries.length; i++) {
                    entries[i] = (long) numbers.get();
                }
                yield new SlidingWindowUsage(at, used, entries);
            }
        };
    }
}
