package dev.sluice.internal.store;

import static dev.sluice.annotation.Algorithm.FIXED_WINDOW;
import static dev.sluice.annotation.Algorithm.LEAKY_BUCKET;
import static dev.sluice.annotation.Algorithm.SLIDING_WINDOW;
import static dev.sluice.annotation.Algorithm.TOKEN_BUCKET;
import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store must do. */
public abstract class StoreContract {

    protected final TestClock clock = new TestClock();
    protected Store store;

    /** A store that holds nothing, and takes its time from the clock. */
    protected abstract Store emptyStore();

    @BeforeEach
    final void createStore() {
        store = emptyStore();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void admitsItsCapacityInOneInstant(Algorithm algorithm) {
        Quota quota = quota(algorithm, "10/1m");
        assertThat(passed(quota, 50)).isEqualTo(10);
        assertThat(submit(StoreRequest.acquire(List.of(new Charge(quota, "other", 1))))
                        .allowed())
                .isTrue();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void admitsExactlyItsCapacityFromManyThreads(Algorithm algorithm) throws Exception {
        Quota quota = quota(algorithm, "100/1h");
        ExecutorService threads = Executors.newFixedThreadPool(32);
        int passed = 0;
        for (Future<Boolean> call : threads.invokeAll(Collections.<Callable<Boolean>>nCopies(
                1000, () -> acquire(quota, 1).allowed()))) {
            passed += call.get() ? 1 : 0;
        }
        threads.shutdown();
        assertThat(passed).isEqualTo(100);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void retryAfterIsTheShortestWaitThatSucceeds(Algorithm algorithm) {
        Quota quota = quota(algorithm, "7/1m");
        for (int i = 0; i < 7; i++) {
            acquire(quota, 1);
            clock.advance(123_457);
        }
        long wait = acquire(quota, 3).retryAfter();
        clock.advance(wait - 1);
        assertThat(acquire(quota, 3).retryAfter()).isEqualTo(1);
        clock.advance(1);
        assertThat(acquire(quota, 3).allowed()).isTrue();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void aRefusalChargesNothing(Algorithm algorithm) {
        Quota quota = quota(algorithm, "10/1m");
        acquire(quota, 8);
        assertThat(acquire(quota, 5).allowed()).isFalse();
        assertThat(acquire(quota, 2).allowed()).isTrue();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void chargesStackedLimitsAllOrNone(Algorithm algorithm) {
        Charge wide = new Charge(quota(algorithm, "10/1h"), "", 1);
        Charge narrow = new Charge(new Quota("narrow", SLIDING_WINDOW, TimeParser.rate("2/1h")), "someone", 1);
        long passed = IntStream.range(0, 6)
                .filter(i -> submit(StoreRequest.acquire(List.of(wide, narrow))).allowed())
                .count();
        assertThat(passed).isEqualTo(2);
        assertThat(submit(StoreRequest.peek(List.of(wide))).balances().get(0).remaining())
                .isEqualTo(8);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void handlesCostsAtTheEdges(Algorithm algorithm) {
        Quota quota = quota(algorithm, "3/1m");
        assertThat(acquire(quota, 4).retryAfter()).isEqualTo(Micros.FOREVER);
        assertThat(acquire(quota, Long.MAX_VALUE).retryAfter()).isEqualTo(Micros.FOREVER);
        assertThat(acquire(quota, 3).allowed()).isTrue();
        assertThat(acquire(quota, 0).allowed()).isTrue();
        assertThat(acquire(quota(algorithm, "0/1m"), 1).retryAfter()).isEqualTo(Micros.FOREVER);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void peeksAndResets(Algorithm algorithm) {
        Quota quota = quota(algorithm, "5/1m");
        acquire(quota, 2);
        assertThat(List.of(remaining(quota), remaining(quota))).containsExactly(3L, 3L);
        assertThat(passed(quota, 9)).isEqualTo(3);
        submit(StoreRequest.reset(charge(quota, 1)));
        assertThat(passed(quota, 9)).isEqualTo(5);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void refundsAChargeThatIsStillHeld(Algorithm algorithm) {
        Quota quota = quota(algorithm, "5/1h");
        acquire(quota, 3);
        Verdict charged = acquire(quota, 2);
        assertThat(acquire(quota, 1).allowed()).isFalse();
        refund(quota, 2, charged);
        assertThat(passed(quota, 9)).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void refundsNothingOfAChargeThatHasLapsed(Algorithm algorithm) {
        Quota quota = quota(algorithm, "5/1m");
        Verdict charged = acquire(quota, 2);
        clock.advance(60 * SECOND);
        acquire(quota, 5);
        refund(quota, 2, charged);
        assertThat(remaining(quota)).isZero();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void refundsNothingOfAChargeThatWasReset(Algorithm algorithm) {
        Quota quota = quota(algorithm, "5/15m");
        Verdict charged = acquire(quota, 1);
        submit(StoreRequest.reset(charge(quota, 1)));
        clock.advance(SECOND);
        acquire(quota, 5);
        refund(quota, 1, charged);
        assertThat(remaining(quota)).isZero();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void adjustsIntoDebtAndOutOfIt(Algorithm algorithm) {
        Quota quota = quota(algorithm, "5/1h");
        submit(StoreRequest.adjust(charge(quota, 9)));
        submit(StoreRequest.adjust(charge(quota, -4)));
        assertThat(remaining(quota)).isZero();
        submit(StoreRequest.adjust(charge(quota, -2)));
        assertThat(remaining(quota)).isEqualTo(2);
        submit(StoreRequest.adjust(charge(quota, -100)));
        assertThat(passed(quota, 9)).isEqualTo(5);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void aChangedCountKeepsWhatWasUsed(Algorithm algorithm) {
        acquire(quota(algorithm, "10/1h"), 3);
        assertThat(passed(quota(algorithm, "4/1h"), 9)).isEqualTo(1);
        assertThat(passed(quota(algorithm, "2/1h"), 9)).isZero();
        assertThat(passed(quota(algorithm, "6/1h"), 9)).isEqualTo(2);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void aClockSetBackCostsAtMostASecondAndGrantsNoFreshQuota(Algorithm algorithm) {
        Quota quick = quota(algorithm, "10/s");
        Quota slow = new Quota("slow", algorithm, TimeParser.rate("2/1h"), 2);
        clock.advance(30 * SECOND);
        assertThat(passed(quick, 20) + passed(slow, 5)).isEqualTo(12);
        clock.advance(-20 * SECOND);
        assertThat(passed(quick, 20) + passed(slow, 5)).isZero();
        clock.advance(SECOND);
        for (int call = 0; call < 80; call++) {
            assertThat(acquire(quick, 1).allowed()).isTrue();
            assertThat(acquire(slow, 1).allowed()).isFalse();
            clock.advance(SECOND / 4);
        }
    }

    @Test
    void anotherAlgorithmStartsAfreshAndLeavesTheOldUsage() {
        acquire(quota(FIXED_WINDOW, "4/1h"), 3);
        assertThat(passed(quota(TOKEN_BUCKET, "4/1h"), 9)).isEqualTo(4);
        assertThat(passed(quota(FIXED_WINDOW, "4/1h"), 9)).isEqualTo(1);
    }

    @Test
    void whatIsAboveALoweredBurstDrainsAtTheRateItWasChargedUnder() {
        acquire(quota(TOKEN_BUCKET, "1000/1m"), 1000);
        Quota lowered = quota(TOKEN_BUCKET, "10/1m");
        long wait = acquire(lowered, 1).retryAfter();
        assertThat(wait).isEqualTo(990 * 60_000 + 6 * SECOND);
        clock.advance(wait);
        assertThat(passed(lowered, 9)).isOne();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void aChargeThroughASmallerQuotaLosesNoUsage(Algorithm algorithm) {
        Quota vip = quota(algorithm, "1000/1h");
        Quota plain = quota(algorithm, "100/1h");
        acquire(vip, 1000);
        submit(StoreRequest.adjust(charge(plain, 1)));
        assertThat(acquire(plain, 1).allowed()).isFalse();
        submit(StoreRequest.adjust(charge(plain, -1)));
        assertThat(passed(vip, 9)).isZero();
    }

    @Test
    void aBriefFasterRateRefillsOnlyWhileItIsUsed() {
        Quota daily = quota(TOKEN_BUCKET, "1000/day");
        Quota brief = quota(TOKEN_BUCKET, "1/s").replacing(daily);
        acquire(daily, 1000);
        clock.advance(864 * SECOND);
        for (int second = 0; second < 3; second++) {
            assertThat(acquire(brief, 1).allowed()).isFalse();
            clock.advance(SECOND);
        }
        clock.advance(8640 * SECOND);
        assertThat(remaining(daily)).as("110 at its own rate, and up to 3").isBetween(110L, 113L);
    }

    @Test
    void aLateChargeLeavesASlidingWindowWhenItWouldHave() {
        Quota quota = quota(SLIDING_WINDOW, "5/100s");
        acquire(quota, 2);
        submit(StoreRequest.adjust(charge(quota, 3), 60 * SECOND));
        assertThat(acquire(quota, 3).retryAfter()).isEqualTo(40 * SECOND);
    }

    @Test
    void fixedWindowsAreAlignedToTheClock() {
        Quota quota = quota(FIXED_WINDOW, "3/1m");
        clock.advance(59 * SECOND);
        assertThat(passed(quota, 9)).isEqualTo(3);
        clock.advance(SECOND);
        assertThat(passed(quota, 9)).isEqualTo(3);
    }

    @Test
    void aLargeSlidingWindowReturnsPermitsAtMostAHundredthLate() {
        Quota quota = quota(SLIDING_WINDOW, "1000/100s");
        for (int i = 0; i < 1000; i++) {
            acquire(quota, 1);
            clock.advance(SECOND / 100);
        }
        assertThat(acquire(quota, 1).retryAfter()).isBetween(90 * SECOND, 91 * SECOND);
    }

    @Test
    void aLeakyBucketSpacesTurnsAndAskingDoesNotDelayThem() {
        Quota quota = new Quota("limit", LEAKY_BUCKET, TimeParser.rate("1/s"), 2);
        assertThat(List.of(acquire(quota, 1).turn(), acquire(quota, 1).turn())).containsExactly(0L, SECOND);
        for (int tenth = 0; tenth < 10; tenth++) {
            assertThat(acquire(quota, 1).retryAfter()).isEqualTo(SECOND - tenth * SECOND / 10);
            clock.advance(SECOND / 10);
        }
        assertThat(acquire(quota, 1).turn()).isEqualTo(SECOND);
    }

    @Test
    void aLeakyBucketRefusesWhoWouldNotWaitForTheTurn() {
        Quota quota = quota(LEAKY_BUCKET, "10/10s");
        StoreRequest request = StoreRequest.acquire(List.of(new Charge(quota, UsageKey.of(quota, "key"), 1, SECOND)));
        assertThat(Stream.generate(() -> submit(request).retryAfter()).limit(3)).containsExactly(0L, 0L, SECOND);
    }

    @Test
    void aLeakyBucketTakesBackOnlyItsLastTurn() {
        Quota quota = quota(LEAKY_BUCKET, "10/10s");
        Verdict first = acquire(quota, 1);
        acquire(quota, 1);
        refund(quota, 1, first);
        assertThat(acquire(quota, 1).turn()).isEqualTo(2 * SECOND);
    }

    @Test
    void aTokenBucketTakesBackParallelChargesInAnyOrder() {
        Quota quota = quota(TOKEN_BUCKET, "5/15m");
        List<Verdict> charges =
                Stream.generate(() -> acquire(quota, 1)).limit(5).toList();
        clock.advance(SECOND);
        IntStream.of(1, 0, 4, 2, 3).forEach(i -> refund(quota, 1, charges.get(i)));
        clock.advance(5 * SECOND);
        assertThat(remaining(quota)).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({"1/1y, 1", "3/7s, 1000", "10000000/s, 1000000000000", "999999999989/1y, 999999999989"})
    void bucketsDoNotDrift(String text, long burst) {
        Rate rate = TimeParser.rate(text);
        Quota quota = new Quota("limit", TOKEN_BUCKET, rate, burst);
        acquire(quota, burst);
        long step = Math.min(rate.period() / 97, 12_345_678_901L);
        long taken = 0;
        for (int i = 0; i < 200; i++) {
            clock.advance(step);
            long available = remaining(quota);
            assertThat(acquire(quota, available).allowed()).isTrue();
            taken += available;
        }
        BigInteger owed = BigInteger.valueOf(200 * step).multiply(BigInteger.valueOf(rate.count()));
        assertThat(taken)
                .isEqualTo(owed.divide(BigInteger.valueOf(rate.period())).longValue());
    }

    @Test
    void keysAreOnlyData() {
        Quota quota = quota(SLIDING_WINDOW, "1/1m");
        String huge = "x".repeat(1 << 20);
        List<String> keys = List.of(huge + "a", huge + "b", "{a}", "{a}\r\n", "#{1+1}", "2", "a:b", "");
        for (boolean expected : List.of(true, false)) {
            assertThat(keys)
                    .allMatch(key -> submit(StoreRequest.acquire(List.of(new Charge(quota, key, 1))))
                                    .allowed()
                            == expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1/day, Europe/Berlin, 2027-03-27T23:00:00Z, PT23H",
        "1/day, Europe/Berlin, 2027-10-30T22:00:00Z, PT25H",
        "1/month, UTC, 2028-02-01T00:00:00Z, P29D",
        "1/month, Asia/Kolkata, 2027-01-31T18:29:59Z, PT1S",
        "1/month, America/New_York, 2027-03-01T05:00:00Z, P30DT23H",
        "1/week, UTC, 2027-01-10T00:00:00Z, P1D",
        "1/year, UTC, 2027-12-31T00:00:00Z, P1D"
    })
    void calendarWindowsEndAtLocalMidnight(String rate, ZoneId zone, Instant start, Duration left) {
        Quota quota = quota(FIXED_WINDOW, rate).with(new QuotaOptions(zone, 0, 0));
        clock.set(start);
        assertThat(passed(quota, 2)).isEqualTo(1);
        assertThat(acquire(quota, 1).retryAfter()).isEqualTo(Micros.of(left));
        clock.advance(Micros.of(left) - 1);
        assertThat(passed(quota, 2)).isZero();
        clock.advance(1);
        assertThat(passed(quota, 2)).isEqualTo(1);
    }

    @Test
    void aColdBucketClimbsFromAThirdAndCoolsWhenIdle() {
        Quota quota = warming("30/s", 4);
        assertThat(passed(quota, 99)).isEqualTo(10);
        List<Long> perSecond = new ArrayList<>();
        for (int second = 0; second < 6; second++) {
            clock.advance(SECOND);
            perSecond.add(passed(quota, 99));
        }
        assertThat(perSecond)
                .usingElementComparator((a, b) -> Math.abs(a - b) <= 1 ? 0 : 1)
                .containsExactly(12L, 18L, 22L, 28L, 30L, 30L);
        clock.advance(5 * SECOND);
        assertThat(passed(quota, 99)).isEqualTo(10);
        clock.advance(acquire(quota, 5).retryAfter() - 1);
        assertThat(acquire(quota, 5).retryAfter()).isEqualTo(1);
        clock.advance(60 * SECOND);
        assertThat(acquire(quota, 30).allowed()).as("a cost above a third").isTrue();
    }

    @Test
    void onlySteadyUseWarmsABucket() {
        Quota quick = warming("300/s", 30);
        for (int i = 0; i < 20; i++) {
            acquire(quick, 1);
            clock.advance(3 * SECOND);
        }
        assertThat(passed(quick, 300)).isEqualTo(100);

        Quota slow = new Quota("slow", TOKEN_BUCKET, TimeParser.rate("6/1m"))
                .with(new QuotaOptions(ZoneOffset.UTC, 10 * SECOND, 0));
        long admitted = 0;
        for (int second = 0; second < 600; second++) {
            admitted += passed(slow, 2);
            clock.advance(SECOND);
        }
        assertThat(admitted).isBetween(60L, 62L);
    }

    @ParameterizedTest
    @CsvSource({
        "60/1h, 1, 30/1h, 9",
        "60/1h, 10, 45/1h, 5",
        "60/1h, 20, 105/1h, 15",
        "60/1h, 20, 600/1h, 180",
        "1000/s, 1, 20/1h, 6",
        "20/1h, 7, 1000/s, 327",
        "300000000/1h, 7, 60/1h, 13"
    })
    void aColdBucketKeepsItsUsageUnderAnotherRate(String first, int used, String second, int left) {
        Quota before = warming(first, 36_000);
        long cold = remaining(before);
        assertThat(passed(before, used)).isEqualTo(used);

        assertThat(passed(warming(second, 36_000), 400)).isEqualTo(left);
        assertThat(remaining(before)).isEqualTo(Math.max(0, cold - used - left));
    }

    /** Of 20 calls, one drains each minute once the bucket is warm. It is cold again after two hours. */
    @ParameterizedTest
    @CsvSource({"1, 187, 0", "30, 380, 19", "60, 580, 39", "600, 589, 48", "1800, 600, 59", "7200, 200, 19"})
    void aWarmingBucketKeepsItsUsageUnderAFasterRateAndBack(long seconds, long leftOfFast, long leftOfSlow) {
        Quota slow = warming("60/1h", 60);
        Quota fast = warming("600/1h", 60);
        passed(slow, 20);
        clock.advance(seconds * SECOND);

        assertThat(remaining(fast)).isEqualTo(leftOfFast);
        assertThat(passed(fast, 1)).isOne();
        assertThat(remaining(slow)).isEqualTo(leftOfSlow);
    }

    @ParameterizedTest
    @CsvSource({
        "6000/1h, 60, 100, 60, 60/1h, 25",
        "6000/1h, 60, 100, 60, 12000/1h, 11965",
        "60/1h, 36000, 20, 200, 120/1h, 100"
    })
    void aReserveThatHasYetToRefillIsNotUsageUnderAnotherRate(
            String first, long warmUp, int used, long seconds, String second, long left) {
        Quota before = warming(first, warmUp);
        assertThat(passed(before, used)).isEqualTo(used);
        clock.advance(seconds * SECOND);
        assertThat(passed(before, 1)).isOne();

        assertThat(remaining(warming(second, 60))).isEqualTo(left);
    }

    @Test
    void aCallMayCostTheWholeBurstOnceEarlierCallsHaveRefilled() {
        Quota quota = warming("300/s", 30);
        assertThat(passed(quota, 1)).isOne();
        assertThat(acquire(quota, 300).retryAfter()).isBetween(9_990L, 10_010L);
        clock.advance(SECOND);
        assertThat(acquire(quota, 300).allowed()).isTrue();
        assertThat(passed(quota, 1)).isZero();
    }

    @Test
    void aCostlyCallUnderASlowerWarmingRateIsToldLongEnoughToWait() {
        Quota slow = warming("10/1m", 600);
        assertThat(passed(warming("1000/1m", 600), 1)).isOne();
        clock.advance(10 * SECOND);
        Verdict refusal = acquire(slow, 10);
        assertThat(refusal.allowed()).isFalse();
        clock.advance(refusal.retryAfter());
        assertThat(acquire(slow, 10).allowed()).isTrue();
    }

    /** A small call and one of the whole burst are at least a permit's time apart, whenever the first is made. */
    @ParameterizedTest
    @ValueSource(longs = {1, 10, 120})
    void whatRefilledOfTheReserveDoesNotShortenALaterCallsWait(long warmUp) {
        for (long pause = 100_000; pause < 40 * SECOND; pause += 700_001) {
            Quota quota = new Quota("w" + pause, TOKEN_BUCKET, TimeParser.rate("60/1m"))
                    .with(new QuotaOptions(ZoneOffset.UTC, warmUp * SECOND, 0));
            assertThat(passed(quota, 2)).isEqualTo(2);
            clock.advance(pause);
            assertThat(passed(quota, 1)).isOne();
            assertThat(acquire(quota, 60).retryAfter()).as("after %d", pause).isGreaterThanOrEqualTo(SECOND);
        }
    }

    @Test
    void aBucketIsColdAgainByTheTimeThatItIsForgotten() {
        Quota quota = warming("60/1m", 10);
        assertThat(acquire(quota, 60).allowed()).isTrue();
        clock.advance(120 * SECOND);
        assertThat(remaining(quota)).isEqualTo(20);
    }

    @Test
    void aWholeBurstUnderASlowerWarmingRateRefillsAtThatRate() {
        Quota slow = warming("60/1h", 600);
        assertThat(passed(warming("600/1m", 600), 1)).isOne();
        clock.advance(200 * SECOND);
        assertThat(acquire(slow, 60).allowed()).isTrue();
        clock.advance(600 * SECOND);
        assertThat(remaining(slow)).isZero();
        assertThat(acquire(slow, 60).retryAfter()).as("the rest of the hour").isGreaterThanOrEqualTo(3000 * SECOND);
    }

    private static Quota warming(String rate, long seconds) {
        return quota(TOKEN_BUCKET, rate).with(new QuotaOptions(ZoneOffset.UTC, seconds * SECOND, 0));
    }

    @Test
    void aColdBucketKeepsItsUsageUnderAnotherBurstOrWarmUp() {
        Rate rate = TimeParser.rate("60/1h");
        QuotaOptions warming = new QuotaOptions(ZoneOffset.UTC, 3600 * SECOND, 0);
        assertThat(passed(new Quota("w", TOKEN_BUCKET, rate, 60).with(warming), 5))
                .isEqualTo(5);
        assertThat(passed(new Quota("w", TOKEN_BUCKET, rate, 30).with(warming), 2))
                .isEqualTo(2);
        QuotaOptions longer = new QuotaOptions(ZoneOffset.UTC, 7200 * SECOND, 0);
        assertThat(passed(new Quota("w", TOKEN_BUCKET, rate, 300).with(longer), 400))
                .isEqualTo(100 - 7);
    }

    @Test
    void strikesBlockUntilTheirTimeIsUpOrAllIsCleared() {
        Quota strikes = quota(SLIDING_WINDOW, "2/1m")
                .with(new QuotaOptions(ZoneOffset.UTC, 0, 3600 * SECOND))
                .strikes();
        assertThat(passed(strikes, 5)).isEqualTo(2);
        clock.advance(3599 * SECOND);
        assertThat(acquire(strikes, 0).retryAfter()).isEqualTo(SECOND);
        clock.advance(SECOND);
        assertThat(passed(strikes, 5)).isEqualTo(2);
        store.clear();
        assertThat(passed(strikes, 5)).isEqualTo(2);
    }

    @Test
    void aSlotIsHeldUntilItsFirstRelease() {
        Quota quota = withSlots(SLIDING_WINDOW, "100/1h", 2);
        Verdict first = enter(quota, "key");
        assertThat(enter(quota, "key").allowed()).isTrue();
        assertThat(enter(quota, "key").retryAfter()).isEqualTo(SECOND);
        assertThat(enter(quota, "other").allowed()).isTrue();

        clock.advance(SECOND);
        first.releaseSlots();
        first.releaseSlots();
        assertThat(enter(quota, "key").allowed()).isTrue();
        assertThat(enter(quota, "key").allowed()).isFalse();
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void aSlotAndItsPermitsAreTakenAllOrNone(Algorithm algorithm) {
        Quota quota = withSlots(algorithm, "2/1h", 1);
        Verdict first = enter(quota, "key");
        assertThat(enter(quota, "key").allowed()).isFalse();
        first.releaseSlots();
        assertThat(remaining(quota)).isEqualTo(1);

        enter(quota, "key").releaseSlots();
        assertThat(enter(quota, "key").allowed()).isFalse();
        submit(StoreRequest.reset(charge(quota, 1)));
        assertThat(enter(quota, "key").allowed()).isTrue();
    }

    @Test
    void tiersShareAKeysSlots() {
        Quota small = withSlots(SLIDING_WINDOW, "100/1h", 1);
        Quota large = withSlots(SLIDING_WINDOW, "100/1m", 2);
        Verdict first = enter(small, "key");
        Verdict second = enter(large, "key");
        assertThat(enter(large, "key").allowed()).isFalse();
        first.releaseSlots();
        assertThat(enter(small, "key").allowed()).isFalse();
        second.releaseSlots();
        assertThat(enter(small, "key").allowed()).isTrue();
        assertThat(enter(withSlots(SLIDING_WINDOW, "100/1h", 0), "other").retryAfter())
                .isEqualTo(Micros.FOREVER);
    }

    @Test
    void givesOutExactlyItsSlotsToManyThreads() throws Exception {
        Quota quota = withSlots(TOKEN_BUCKET, "1000/1h", 7);
        ExecutorService threads = Executors.newFixedThreadPool(16);
        int passed = 0;
        for (Future<Verdict> call :
                threads.invokeAll(Collections.<Callable<Verdict>>nCopies(200, () -> enter(quota, "key")))) {
            passed += call.get().allowed() ? 1 : 0;
        }
        threads.shutdown();
        assertThat(passed).isEqualTo(7);
        assertThat(remaining(quota)).isEqualTo(993);
    }

    @Test
    void aRefusedCallMayFitSoonerWhileAChargeIsUnsettled() {
        Quota quota = quota(SLIDING_WINDOW, "1/1h");
        Charge charge = new Charge(quota, UsageKey.of(quota, "key"), 1, SECOND, false, SlotUse.NONE, true);
        Verdict first = enter(charge);
        assertThat(enter(charge).earliestRetry()).isZero();
        first.releaseSlots();
        assertThat(enter(charge).earliestRetry()).isEqualTo(3600 * SECOND);
    }

    private static Quota withSlots(Algorithm algorithm, String rate, int concurrent) {
        return quota(algorithm, rate).with(QuotaOptions.NONE.withConcurrent(concurrent));
    }

    private Verdict enter(Quota quota, String key) {
        return enter(new Charge(quota, UsageKey.of(quota, key), 1, Charge.UNBOUNDED_WAIT, false, SlotUse.TAKE, false));
    }

    private Verdict enter(Charge charge) {
        return new ConcurrencyStore(store)
                .submit(StoreRequest.acquire(List.of(charge)))
                .join();
    }

    protected static List<Algorithm> algorithms() {
        return List.of(SLIDING_WINDOW, TOKEN_BUCKET, FIXED_WINDOW, LEAKY_BUCKET);
    }

    /** A quota whose capacity is its count, whatever the algorithm. */
    protected static Quota quota(Algorithm algorithm, String text) {
        Rate rate = TimeParser.rate(text);
        return new Quota("limit", algorithm, rate, rate.count());
    }

    protected static Charge charge(Quota quota, long cost) {
        return new Charge(quota, "key", cost);
    }

    protected Verdict submit(StoreRequest request) {
        Verdict verdict = store.submit(request).join();
        assertThat(verdict.balances())
                .as("decided by the store itself")
                .allMatch(balance -> balance.receipt() instanceof Receipt.Position);
        return verdict;
    }

    protected Verdict acquire(Quota quota, long cost) {
        return submit(StoreRequest.acquire(List.of(charge(quota, cost))));
    }

    protected long passed(Quota quota, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> acquire(quota, 1).allowed())
                .count();
    }

    protected long remaining(Quota quota) {
        return submit(StoreRequest.peek(List.of(charge(quota, 1))))
                .balances()
                .get(0)
                .remaining();
    }

    private void refund(Quota quota, long cost, Verdict charge) {
        submit(StoreRequest.refund(charge(quota, cost), charge.balances().get(0).receipt()));
    }
}
