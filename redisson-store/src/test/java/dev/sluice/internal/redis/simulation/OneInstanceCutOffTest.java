package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.internal.store.TestScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One instance has lost Redis while another goes on. What happened last must win when the first writes back. */
class OneInstanceCutOffTest {
    private static Servers servers;

    private final TestScheduler time = new TestScheduler();
    private final List<Network> networks = List.of(servers.network(time, false), servers.network(time, false));
    private final List<Instance> fleet = new ArrayList<>();

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @BeforeEach
    void cutOffTheFirst() {
        String namespace = UUID.randomUUID().toString();
        Map<String, String> properties =
                Map.of("sluice.limits.login.rate", "5/1m", "sluice.limits.login.block-for", "1h");
        networks.forEach(network -> network.instantly(() -> fleet.add(
                new Instance(Instance.redis(network, time, namespace, 2), time, List.of("login"), false, properties))));
        networks.get(0).set(Network.Fault.AWAY);
    }

    @AfterEach
    void stopInstances() {
        fleet.forEach(Instance::stop);
    }

    @Test
    void anOlderResetLiftsNoNewerBlock() {
        on(0, login -> login.resetAsync("k"));
        on(1, login -> login.tryAcquireAsync("k", 5));
        assertThat(afterwards().retryAfter()).isGreaterThan(Duration.ofMinutes(59));
    }

    @Test
    void anOlderResetForgetsOnlyOlderCharges() {
        on(1, login -> login.tryAcquireAsync("k", 1));
        on(0, login -> login.resetAsync("k"));
        on(1, login -> login.tryAcquireAsync("k", 2));
        assertThat(afterwards().remaining()).isEqualTo(3);
    }

    @Test
    void anOlderBlockDoesNotUndoANewerReset() {
        on(0, login -> login.tryAcquireAsync("k", 5));
        on(1, login -> login.resetAsync("k"));
        assertThat(afterwards().remaining()).isEqualTo(5);
    }

    private Decision afterwards() {
        networks.get(0).set(Network.Fault.NONE);
        time.advance(3 * SECOND);
        return on(1, login -> login.peekAsync("k"));
    }

    private Decision on(int instance, Function<Limiter, CompletionStage<Decision>> action) {
        CompletableFuture<Decision> decision =
                action.apply(fleet.get(instance).limiter("login")).toCompletableFuture();
        time.advance(SECOND);
        return decision.getNow(null);
    }
}
