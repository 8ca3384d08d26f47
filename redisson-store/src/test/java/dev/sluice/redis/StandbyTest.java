package dev.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.settings.Times;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.TestClock;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandbyTest {
    private final TestClock time = new TestClock();
    private final SteadyClock clock = new SteadyClock(time);
    private final MemoryBudget budget = MemoryBudget.ofKeys(1000);
    private final Standby standby = new Standby(clock, new LastKnown(new Keys("test"), budget, 0), () -> 3, budget);
    private final Claim claim = new Claim(new Quota("limit", Algorithm.SLIDING_WINDOW, Times.rate("300/1d")), "k", 50);

    @Test
    void aKnownDebtIsNotMistakenForAShareThatIsUsedUp() {
        Claim bucket = new Claim(new Quota("bucket", Algorithm.TOKEN_BUCKET, Times.rate("10/1h")), "k", 1);
        standby.submit(Request.adjust(bucket.withCost(30)), true).join();
        assertThat(Micros.toDuration(standby.submit(Request.acquire(List.of(bucket)), true)
                        .join()
                        .retryAfter()))
                .hasMinutes(21 * 6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteBackThatFailsIsNeitherLostNorCountedTwice(boolean forget) {
        for (int hour = 0; hour < 2; hour++) {
            standby.submit(Request.acquire(List.of(claim.withCost(25))), true).join();
            time.advance(Duration.ofHours(1));
        }
        standby.takeUnsent(claim, forget)
                .forEach(request -> standby.takeBack(request, true).join());

        assertThat(standby.submit(Request.peek(List.of(claim)), true)
                        .join()
                        .standings()
                        .get(0)
                        .remaining())
                .isEqualTo(50);
        assertThat(standby.takeUnsent(claim, true))
                .containsExactly(
                        Request.adjust(claim.withCost(25), 7200 * Micros.SECOND),
                        Request.adjust(claim.withCost(25), 3600 * Micros.SECOND));
    }
}
