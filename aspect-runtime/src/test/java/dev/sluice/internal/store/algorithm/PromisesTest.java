package dev.sluice.internal.store.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Random traffic with random refunds never gets more than an algorithm promises. */
class PromisesTest {

    private static final long PERIOD = 1_000_000;

    private record Granted(long at, long cost, long turn, Receipt receipt) {}

    @Property(seed = "1", tries = 150)
    void slidingWindow(@ForAll @IntRange(min = 1, max = 300) int count, @ForAll long seed) {
        List<Granted> kept = traffic(new Quota("q", Algorithm.SLIDING_WINDOW, new Rate(count, PERIOD)), seed);
        eachSpan(kept, (span, used) -> span >= PERIOD || used <= count);
    }

    @Property(seed = "2", tries = 300)
    void tokenBucket(
            @ForAll @IntRange(min = 1, max = 50) int count,
            @ForAll @IntRange(min = 1, max = 20) int burst,
            @ForAll long seed) {
        List<Granted> kept = traffic(new Quota("q", Algorithm.TOKEN_BUCKET, new Rate(count, PERIOD), burst), seed);
        eachSpan(kept, (span, used) -> used <= burst + count * span / PERIOD);
    }

    @Property(seed = "3", tries = 150)
    void fixedWindow(@ForAll @IntRange(min = 1, max = 50) int count, @ForAll long seed) {
        List<Granted> kept = traffic(new Quota("q", Algorithm.FIXED_WINDOW, new Rate(count, PERIOD)), seed);
        assertThat(kept.stream()
                        .collect(Collectors.groupingBy(
                                charge -> charge.at / PERIOD, Collectors.summingLong(Granted::cost)))
                        .values())
                .allMatch(used -> used <= count);
    }

    @Property(seed = "4", tries = 150)
    void leakyBucket(
            @ForAll @IntRange(min = 1, max = 50) int count,
            @ForAll @IntRange(min = 1, max = 20) int burst,
            @ForAll long seed) {
        List<Granted> kept = traffic(new Quota("q", Algorithm.LEAKY_BUCKET, new Rate(count, PERIOD), burst), seed);
        for (int i = 1; i < kept.size(); i++) {
            Granted before = kept.get(i - 1);
            long gap = kept.get(i).at + kept.get(i).turn - before.at - before.turn;
            assertThat(gap).isGreaterThanOrEqualTo(before.cost * PERIOD / count);
        }
    }

    private static List<Granted> traffic(Quota quota, long seed) {
        Random random = new Random(seed);
        Usage[] usage = new Usage[1];
        List<Granted> kept = new ArrayList<>();
        long now = 1_800_000_000 * Micros.SECOND;
        for (int step = 0; step < 600; step++) {
            now += random.nextInt(3) == 0 ? random.nextLong(3 * PERIOD / quota.count()) : 0;
            if (kept.size() > 1 && random.nextInt(5) == 0) {
                Granted charge = kept.remove(kept.size() - 1 - random.nextInt(Math.min(kept.size(), 8)));
                RequestEvaluator.apply(
                        StoreRequest.refund(new Charge(quota, "", charge.cost), charge.receipt), usage, now);
                continue;
            }
            long cost = 1L + random.nextInt(3);
            Verdict verdict =
                    RequestEvaluator.apply(StoreRequest.acquire(List.of(new Charge(quota, "", cost))), usage, now);
            if (verdict.allowed()) {
                kept.add(new Granted(
                        now, cost, verdict.turn(), verdict.balances().get(0).receipt()));
            }
        }
        assertThat(kept).isNotEmpty();
        return kept;
    }

    private static void eachSpan(List<Granted> charges, BiPredicate<Long, Long> promise) {
        for (int first = 0; first < charges.size(); first++) {
            long used = 0;
            for (Granted last : charges.subList(first, charges.size())) {
                used += last.cost;
                long span = last.at - charges.get(first).at;
                if (!promise.test(span, used)) {
                    throw new AssertionError(used + " permits in " + span + " µs");
                }
            }
        }
    }
}
