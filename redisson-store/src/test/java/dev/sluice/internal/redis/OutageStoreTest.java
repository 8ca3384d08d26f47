package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.TestClock;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageStoreTest {
    private final TestClock time = new TestClock();
    private final MonotonicClock clock = new MonotonicClock(time);
    private final MemoryBudget budget = MemoryBudget.ofKeys(1000);
    private final OutageStore standby =
            new OutageStore(clock, new LastKnownUsage(new RedisKeys("test"), budget, 0), () -> 3, budget);
    private final Charge charge =
            new Charge(new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate("300/1d")), "k", 50);

    @Test
    void aKnownDebtIsNotMistakenForAShareThatIsUsedUp() {
        Charge bucket = new Charge(new Quota("bucket", Algorithm.TOKEN_BUCKET, TimeParser.rate("10/1h")), "k", 1);
        standby.submit(StoreRequest.adjust(bucket.withCost(30)), true).join();
        assertThat(Micros.toDuration(standby.submit(StoreRequest.acquire(List.of(bucket)), true)
                        .join()
                        .retryAfter()))
                .hasMinutes(21 * 6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteBackThatFailsIsNeitherLostNorCountedTwice(boolean forget) {
        for (int hour = 0; hour < 2; hour++) {
            standby.submit(StoreRequest.acquire(List.of(charge.withCost(25))), true)
                    .join();
            time.advance(Duration.ofHours(1));
        }
        standby.takeUnsent(charge, forget)
                .forEach(request -> standby.takeBack(request, true).join());

        assertThat(standby.submit(StoreRequest.peek(List.of(charge)), true)
                        .join()
                        .balances()
                        .get(0)
                        .remaining())
                .isEqualTo(50);
        assertThat(standby.takeUnsent(charge, true))
                .containsExactly(
                        StoreRequest.adjust(charge.withCost(25), 7200 * Micros.SECOND),
                        StoreRequest.adjust(charge.withCost(25), 3600 * Micros.SECOND));
    }
}
