package dev.sluice.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreContract;
import dev.sluice.internal.store.StoreRequest;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryStoreTest extends StoreContract {

    @Override
    protected Store emptyStore() {
        return new MemoryStore(clock, MemoryBudget.ofKeys(1000));
    }

    @Test
    void aFloodOfKeysStaysBoundedAndSparesACallerWhoWasRefused() {
        Quota quota = quota(Algorithm.SLIDING_WINDOW, "1/1h");
        assertThat(passed(quota, 2)).isEqualTo(1);
        for (int i = 0; i < 50_000; i++) {
            submit(StoreRequest.acquire(List.of(new Charge(quota, "flood-" + i, 1))));
        }
        assertThat(((MemoryStore) store).size()).isLessThanOrEqualTo(1000);
        assertThat(((MemoryStore) store).evictions()).isGreaterThan(49_000);
        assertThat(acquire(quota, 1).allowed()).isFalse();
    }

    @Test
    void forgetsIdleUsageKeys() {
        Quota quota = quota(Algorithm.TOKEN_BUCKET, "10/1m");
        acquire(quota, 1);
        clock.advance(Duration.ofMinutes(5));
        assertThat(remaining(quota)).isEqualTo(10);
        assertThat(((MemoryStore) store).size()).isZero();
    }

    @Test
    void refusedCallersBeyondTheirReserveStayRefused() {
        Quota quota = quota(Algorithm.SLIDING_WINDOW, "1/1h");
        long passed = IntStream.range(0, 4 * 800)
                .filter(i -> submit(StoreRequest.acquire(List.of(new Charge(quota, "k" + i % 800, 1))))
                        .allowed())
                .count();
        assertThat(passed).isEqualTo(800);
        assertThat(((MemoryStore) store).evictions()).isZero();
    }
}
