package dev.sluice.redis;

import dev.sluice.algorithm.Blockable;
import dev.sluice.algorithm.Bucket;
import dev.sluice.algorithm.FixedWindow;
import dev.sluice.algorithm.SlidingLog;
import dev.sluice.algorithm.Usage;
import dev.sluice.algorithm.WarmingBucket;
import dev.sluice.store.Pace;
import dev.sluice.store.Quota;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;

/** Reads the values that the script writes: each is a row of little-endian doubles. */
final class Values {

    private Values() {}

    static DoubleBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
    }

    static Usage read(Quota quota, byte[] value) {
        DoubleBuffer numbers = numbers(value);
        if (quota.blockFor() > 0) {
            return new Blockable((long) numbers.get(), read(quota, numbers));
        }
        if (quota.warmUp() > 0) {
            return warming(quota, (long) numbers.get(), (long) numbers.get(), (Bucket) read(quota, numbers));
        }
        return read(quota, numbers);
    }

    /** Takes the reserve out of the pace's low bits. Where none is stored, it is taken to be the quota's. */
    private static Usage warming(Quota quota, long at, long warmth, Bucket stored) {
        if (stored.pace() == Pace.UNKNOWN) {
            return WarmingBucket.of(quota, at, warmth, 0, stored);
        }
        long code = stored.pace() % Pace.WARMING_STEP;
        long shift = Math.max(0, (code >> (WarmingBucket.RESERVE_BITS - 1)) - 1);
        long reserve = (code - (shift << (WarmingBucket.RESERVE_BITS - 1))) << shift;
        Bucket bucket = new Bucket(
                stored.at(), stored.used(), stored.fraction(), stored.pace() - code, stored.taken(), stored.since());
        return new WarmingBucket(at, warmth, reserve, bucket);
    }

    private static Usage read(Quota quota, DoubleBuffer numbers) {
        long at = (long) numbers.get();
        long used = (long) numbers.get();
        return switch (quota.algorithm()) {
            case TOKEN_BUCKET, LEAKY_BUCKET ->
                new Bucket(
                        at,
                        used,
                        numbers.get(),
                        Math.max(Pace.UNKNOWN, (long) numbers.get()),
                        (long) numbers.get(),
                        (long) numbers.get());
            case FIXED_WINDOW -> new FixedWindow(at, used, (long) numbers.get(), (long) numbers.get());
            case SLIDING_WINDOW, DEFAULT -> {
                long[] entries = new long[numbers.remaining()];
                for (int i = 0; i < entries.length; i++) {
                    entries[i] = (long) numbers.get();
                }
                yield new SlidingLog(at, used, entries);
            }
        };
    }
}
