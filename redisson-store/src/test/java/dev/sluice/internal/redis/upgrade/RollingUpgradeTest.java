package dev.sluice.internal.redis.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.store.TestClock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** An instance of commit 7518973 and one of today's code take turns on the same keys of one Redis. */
@Tag("slow")
class RollingUpgradeTest {

    private static final Duration BLOCK = Duration.ofDays(60);
    private static final Duration MOMENT = Duration.ofNanos(1000);

    @AutoClose
    private static final SharedRedis REDIS = new SharedRedis();

    private final TestClock clock = new TestClock();

    static class Api {
        @RateLimited(name = "api", key = "#key", refundIf = "#result")
        public boolean refunded(String key, Runnable meanwhile) {
            meanwhile.run();
            return true;
        }
    }

    @BeforeEach
    void emptyRedis() {
        REDIS.server.cli("FLUSHALL");
    }

    @ParameterizedTest
    @EnumSource
    void eachCountsWhatTheOtherTookInEveryTier(Kind kind) {
        application(kind).run(context -> {
            takeTurns(kind, Kind.PLAIN, "ann", api(context), 1);
            // More than the plain rate holds, so that an instance which forgot the tier would lose some.
            takeTurns(kind, Kind.VIP, "vip", api(context).tier("vip"), 15);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TOKEN", "SLIDING", "FIXED", "DAY", "MONTH"})
    void anOldInstanceCountsAndKeepsWhatIsLeased(Kind kind) {
        application(kind).run(context -> {
            Limiter today = api(context).tier("vip");
            OldInstance old = old(kind, Kind.VIP, Duration.ZERO, "vip");
            int passed = 0;
            for (int turn = 0; turn < 120; turn++) {
                passed += today.tryAcquire("vip").allowed() ? 1 : 0;
                passed += turn % 4 == 0 && old.tryAcquire(1) ? 1 : 0;
                clock.advance(Duration.ofMillis(1));
            }
            assertThat(passed).isEqualTo(150);
            assertThat(REDIS.server.cli("KEYS", "*:leases:*")).isNotEmpty();

            passed += old.takeAll();
            while (today.tryAcquire("vip").allowed()) {
                passed++;
            }

            assertThat(passed).isEqualTo(Kind.VIP);
            assertThat(old.tryAcquire(1)).isFalse();
        });
    }

    @Test
    void leasesCanBeTurnedOff() {
        application(Kind.SLIDING)
                .withPropertyValues("sluice.redis.leases=false")
                .run(context -> {
                    for (int call = 0; call < 100; call++) {
                        assertThat(api(context).tier("vip").tryAcquire("vip").allowed())
                                .isTrue();
                        clock.advance(Duration.ofMillis(1));
                    }

                    assertThat(REDIS.server.cli("KEYS", "*:leases:*")).isEmpty();
                    assertThat(old(Kind.SLIDING, Kind.VIP, Duration.ZERO, "vip").takeAll())
                            .isEqualTo(200);
                });
    }

    @Test
    void anInstanceThatShutsDownGivesItsLeasesBack() throws Exception {
        application(Kind.SLIDING).run(context -> {
            for (int call = 0; call < 20; call++) {
                assertThat(api(context).tier("vip").tryAcquire("vip").allowed()).isTrue();
                clock.advance(Duration.ofMillis(1));
            }
        });

        assertThat(REDIS.server.cli("KEYS", "*:leases:*")).isNotEmpty();
        assertThat(old(Kind.SLIDING, Kind.VIP, Duration.ZERO, "vip").takeAll()).isEqualTo(280);
    }

    private void takeTurns(Kind kind, int count, String key, Limiter today, int cost) throws Exception {
        OldInstance old = old(kind, count, Duration.ZERO, key);
        int left = kind.atFirst(count);
        for (int turn = 0; turn < 3; turn++) {
            assertThat(old.tryAcquire(cost)).isTrue();
            clock.advance(MOMENT);
            left -= 2 * cost;
            assertThat(StoredLimits.withoutUsage(today.tryAcquire(key, cost)))
                    .isEqualTo(new Decision(true, left, Duration.ZERO));
            clock.advance(MOMENT);
        }
        assertThat(old.takeAll()).isEqualTo(left);
        assertThat(today.tryAcquire(key).allowed()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aDebtEndsAtTheSameTimeForBoth(Kind kind) {
        application(kind).run(context -> {
            OldInstance old = old(kind, Kind.PLAIN, Duration.ZERO, "ann");
            old.adjust(Kind.PLAIN + 5);
            api(context).adjust("ann", 5);
            old.adjust(5);
            // The same charges, all on one instance.
            api(context).adjust("bob", Kind.PLAIN + 15);
            Duration wait = api(context).peek("bob").retryAfter();

            assertThat(api(context).peek("ann").retryAfter()).isEqualTo(wait);
            clock.advance(wait.minus(MOMENT));
            assertThat(old.tryAcquire(1)).isFalse();
            clock.advance(MOMENT);
            assertThat(old.tryAcquire(1)).isTrue();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRefundReturnsItsOwnPermitAndNoneOfTheOthers(Kind kind) {
        application(kind).run(context -> {
            OldInstance old = old(kind, Kind.PLAIN, Duration.ZERO, "ann");
            Limiter today = api(context);
            // A leaky bucket refunds only its last turn.
            int kept = kind == Kind.LEAKY ? 1 : 0;
            int left = kind.atFirst(Kind.PLAIN) - 2;
            today.tryAcquire("ann", 2);

            old.takeRefundable().run();
            context.getBean(Api.class).refunded("ann", () -> {});
            assertThat(today.peek("ann").remaining()).isEqualTo(left);

            Runnable refund = old.takeRefundable();
            clock.advance(MOMENT);
            today.tryAcquire("ann", 2);
            refund.run();
            left -= 2 + kept;
            assertThat(today.peek("ann").remaining()).isEqualTo(left);

            context.getBean(Api.class).refunded("ann", () -> {
                clock.advance(MOMENT);
                old.tryAcquire(2);
            });
            left -= 2 + kept;
            assertThat(today.peek("ann").remaining()).isEqualTo(left);
            assertThat(old.takeAll()).isEqualTo(left);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aBlockThatEitherStartsHoldsOnBothUntilItEnds(Kind kind) {
        blocking(kind).run(context -> {
            Limiter today = api(context);
            OldInstance ann = old(kind, Kind.PLAIN, BLOCK, "ann");
            OldInstance bob = old(kind, Kind.PLAIN, BLOCK, "bob");
            ann.tryAcquire(Kind.PLAIN);
            today.tryAcquire("bob", Kind.PLAIN);

            // By now only the block is left to refuse them.
            clock.advance(BLOCK.minus(MOMENT));
            assertThat(StoredLimits.withoutUsage(today.peek("ann"))).isEqualTo(new Decision(false, 0, MOMENT));
            assertThat(bob.tryAcquire(1)).isFalse();

            clock.advance(MOMENT);
            assertThat(today.tryAcquire("ann").allowed()).isTrue();
            assertThat(bob.tryAcquire(1)).isTrue();
        });
    }

    @ParameterizedTest
    @EnumSource
    void theChargesOfBothAddUpToABlock(Kind kind) {
        blocking(kind).run(context -> {
            Limiter today = api(context);
            OldInstance ann = old(kind, Kind.PLAIN, BLOCK, "ann");
            OldInstance bob = old(kind, Kind.PLAIN, BLOCK, "bob");
            today.tryAcquire("ann", 3);
            ann.adjust(Kind.PLAIN - 3);
            bob.tryAcquire(3);
            today.adjust("bob", Kind.PLAIN - 3);

            clock.advance(BLOCK.minus(MOMENT));
            assertThat(StoredLimits.withoutUsage(today.peek("ann"))).isEqualTo(new Decision(false, 0, MOMENT));
            assertThat(bob.tryAcquire(1)).isFalse();

            today.reset("bob");
            assertThat(bob.tryAcquire(1)).isTrue();
        });
    }

    private ApplicationContextRunner application(Kind kind) {
        return REDIS.application(Api.class, clock).withPropertyValues(kind.properties());
    }

    private ApplicationContextRunner blocking(Kind kind) {
        return application(kind).withPropertyValues("sluice.limits.api.block-for=" + BLOCK.toDays() + "d");
    }

    private static Limiter api(ApplicationContext context) {
        return context.getBean(Limiters.class).get("api");
    }

    private OldInstance old(Kind kind, int count, Duration blockFor, String key) throws Exception {
        return new OldInstance(REDIS.client, clock, kind, count, blockFor, key);
    }
}
