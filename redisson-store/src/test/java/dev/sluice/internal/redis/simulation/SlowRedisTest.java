package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlowRedisTest {
    @Test
    void onASlowLinkACallWaitsOneRoundTripAndAKeysRequestsStayInOrder() throws IOException {
        TestScheduler time = new TestScheduler();
        Quota quota = new Quota("limit", Algorithm.TOKEN_BUCKET, TimeParser.rate("1/1h"));
        List<Long> waits = new ArrayList<>();
        List<RedisStore> started = new ArrayList<>();
        try (Servers servers = new Servers()) {
            Network network = servers.network(time, false);
            network.roundTrip = 4000;
            network.instantly(() -> started.add(Instance.redis(network, time, "test", 1)));
            try (RedisStore store = started.get(0)) {
                for (int call = 0; call < 200; call++) {
                    long start = time.now();
                    var unused = store.submit(StoreRequest.acquire(List.of(new Charge(quota, "k" + call, 1))))
                            .thenRun(() -> waits.add(time.now() - start));
                    time.advance(call == 0 ? 4000 : 500);
                }
                time.advance(4000);
                assertThat(waits).hasSize(200).containsOnly(4000L);

                // The reset travels slowly, so a later batch would overtake it.
                Charge used = new Charge(quota, "k0", 1);
                network.roundTrip = 40_000;
                var unused = store.submit(StoreRequest.reset(used));
                network.roundTrip = 4000;
                var after = store.submit(StoreRequest.acquire(List.of(used)));
                time.advance(50_000);
                assertThat(after).isCompletedWithValueMatching(Verdict::allowed);
            }
        }
    }

    @Test
    void noCallWaitsOverTwoTimeoutsAndTheOutageShows() throws IOException {
        TestScheduler time = new TestScheduler();
        Quota quota = new Quota("limit", Algorithm.TOKEN_BUCKET, TimeParser.rate("100/s"));
        List<Long> waits = new ArrayList<>();
        List<RedisStore> started = new ArrayList<>();
        try (Servers servers = new Servers()) {
            Network network = servers.network(time, false);
            network.instantly(() -> started.add(Instance.redis(network, time, "test", 1)));
            try (RedisStore store = started.get(0)) {
                // The link itself is fast, so the delay that follows is Redis's.
                network.roundTrip = 200;
                var first = store.submit(StoreRequest.acquire(List.of(new Charge(quota, "first", 1))));
                time.advance(1000);
                assertThat(first).isCompleted();
                network.set(Network.Fault.SLOW);
                for (int call = 0; call < 9000; call++) {
                    long start = time.now();
                    var unused = store.submit(StoreRequest.acquire(List.of(new Charge(quota, "k" + call, 1))))
                            .thenRun(() -> waits.add(time.now() - start));
                    time.advance(SECOND / 3000);
                }
                assertThat(store.isAvailable()).isFalse();

                network.set(Network.Fault.NONE);
                time.advance(SECOND);
                assertThat(waits).hasSize(9000).allMatch(wait -> wait <= SECOND / 2);
                assertThat(store.isAvailable()).isTrue();
            }
        }
    }
}
