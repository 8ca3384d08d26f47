package dev.sluice.examples.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.examples.App;
import dev.sluice.examples.chaos.Gateways.Route;
import dev.sluice.examples.chaos.Proxy.Replies;
import dev.sluice.examples.chaos.Traffic.Call;
import dev.sluice.internal.redis.RedisCluster;
import dev.sluice.internal.redis.RedisSentinel;
import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three gateways under load, through each thing that can happen to Redis. {@code bin/chaos} runs the long form. */
@Tag("only-boot-4.2")
class ChaosIT {

    private static final boolean LONG = Boolean.getBoolean("chaos.long");

    /** The long form has the default. The short one must also hold on a build machine that is busy with other work. */
    private static final int TIMEOUT_MILLIS = LONG ? 250 : 750;

    private static final double OUTAGE_SECONDS = LONG ? 4 : 1.5;

    /** What a call takes besides its decision, with the callers and three gateways on two cores. */
    private static final int HTTP_MILLIS = 150;

    private static final Report REPORT = new Report("faults", Result.HEADING);

    @Test
    void aColdStartOnABusyMachineIsNoOutage() {
        try (RedisServer redis = RedisServer.start();
                // Always at the default timeout, which our own slowness must never use up.
                Gateways gateways = new Gateways(at(redis.port()))) {
            AtomicBoolean busy = new AtomicBoolean(true);
            Traffic traffic = Traffic.full(gateways);
            try (traffic) {
                for (int i = 0; i < 2; i++) {
                    new Thread(() -> {
                                while (busy.get()) {
                                    Thread.onSpinWait();
                                }
                            })
                            .start();
                }
                gateways.apps.forEach(App::awaitReady);
                traffic.runFor(LONG ? 15 : 5);
            } finally {
                busy.set(false);
            }
            Result result = REPORT.add(new Result("None: a cold start, full load, both cores busy", traffic.drain(), 0)
                    .only(call -> call.status() != 0));

            assertUndisturbed(result);
            assertThat(gateways.logged("Redis is unavailable")).containsOnly(0L);
        }
    }

    @Test
    void oneServerThatFailsInEveryWay() throws IOException {
        String nowhere = String.valueOf(RedisServer.freePort());
        try (RedisServer redis = RedisServer.start()) {
            redis.kill();
            try (Gateways gateways = start(at(redis.port()), "sluice.redis.instances=3")) {
                assertRiddenOut(play("Down at start-up", gateways, () -> {}, redis::restart));
                assertUndisturbed(play("None", gateways, () -> {}, () -> {}));
                assertUndisturbed(play("`SCRIPT FLUSH`", gateways, () -> redis.cli("SCRIPT", "FLUSH"), () -> {}));
                assertRiddenOut(play("Killed", gateways, redis::kill, redis::restart));
                assertRiddenOut(play("Frozen", gateways, redis::freeze, redis::thaw));
                assertRiddenOut(play("Restarted empty", gateways, redis::kill, 0.3, redis::restart));
                assertRiddenOut(play(
                        "Out of memory",
                        gateways,
                        () -> redis.cli("CONFIG", "SET", "maxmemory", "1"),
                        () -> redis.cli("CONFIG", "SET", "maxmemory", "0")));
                assertRiddenOut(play(
                        "Read-only",
                        gateways,
                        () -> redis.cli("REPLICAOF", "127.0.0.1", nowhere),
                        () -> redis.cli("REPLICAOF", "NO", "ONE")));

                assertThat(gateways.logged("Redis is unavailable")).containsOnly(6L);
                assertThat(gateways.logged("Redis is back")).containsOnly(6L);
                assertThat(gateways.logged("Redisson ")).as("clients made").containsOnly(1L);
                assertEveryKeyExpires(redis);
            }
        }
    }

    @Test
    void aLongOutageLostRepliesAndALostGateway() throws IOException {
        try (RedisServer redis = RedisServer.start();
                Proxy proxy = new Proxy(redis);
                Gateways gateways = start(at(proxy.port()))) {
            int seconds = LONG ? 20 : 6;
            Result outage = play("Frozen for " + seconds + " s", gateways, redis::freeze, seconds, redis::thaw);
            assertRiddenOut(outage);
            Result whileAway = outage.only(
                    call -> call.sent() > outage.mended() - seconds / 2.0 && call.answered() < outage.mended() - 0.5);
            assertThat(whileAway.on(Route.ALLOW)).extracting(Call::status).containsOnly(200);
            assertThat(outage.admitted()).isBetween(outage.allowed() / 2, outage.allowed() * 5 / 4);

            for (Replies replies : List.of(Replies.DELAYED, Replies.CUT, Replies.DROPPED)) {
                String fault = "Replies " + replies.name().toLowerCase(Locale.ROOT) + " by a proxy";
                Result result = play(fault, gateways, () -> proxy.set(replies), () -> proxy.set(Replies.PASSED));
                assertRiddenOut(result);
                assertChargedAtMostOnce(result);
            }

            // With slow replies, each gateway always has a batch in flight.
            proxy.set(Replies.SLOWED);
            App victim = gateways.apps.get(0);
            assertUndisturbed(REPORT.add(
                    observe("A gateway killed in mid-batch", Traffic.full(gateways), victim::close, 2, () -> {})
                            .only(call -> call.status() != 0 || !call.gateway().equals(victim))));
            assertEveryKeyExpires(redis);
        }
    }

    @Test
    void aSlowRedisUnderLoadOverManyKeysKeepsNobodyWaiting() throws IOException {
        try (RedisServer redis = RedisServer.start();
                Proxy proxy = new Proxy(redis);
                Gateways gateways = start(List.of(Route.MANY_KEYS), at(proxy.port()))) {
            Traffic traffic = Traffic.steady(gateways).withCrowd(gateways.apps.get(0), Route.MANY_KEYS, 200);
            double slowed;
            double mended;
            boolean shown = false;
            try (traffic) {
                // The crowd's first calls also connect, which is no wait for a decision.
                traffic.runFor(3);
                double failures = gateways.meter("sluice_store_failures_total").get(0);
                slowed = traffic.now();
                proxy.set(Replies.VERY_SLOW);
                while (traffic.now() < slowed + 4) {
                    traffic.runFor(0.2);
                    shown = shown || gateways.meter("sluice_store_available").get(0) == 0;
                }
                shown |= gateways.meter("sluice_store_failures_total").get(0) > failures;
                proxy.set(Replies.PASSED);
                mended = traffic.now();
                traffic.runUntilCalm();
            }
            Result result =
                    REPORT.add(new Result("Replies in 150 ms, under load over many keys", traffic.drain(), mended)
                            .only(call -> call.sent() >= slowed));

            assertThat(result.errors()).as("errors in %s", result).isZero();
            assertThat(result.slowestMillis())
                    .as("slowest in %s", result)
                    .isLessThanOrEqualTo(2L * TIMEOUT_MILLIS + HTTP_MILLIS);
            assertThat(shown).as("the meters show the outage in %s", result).isTrue();
        }
    }

    @Test
    void aDaysQuotaIsGrantedOnceAcrossAnOutage() {
        try (RedisServer redis = RedisServer.start();
                Gateways gateways = start(List.of(Route.DAILY), at(redis.port()))) {
            await().untilAsserted(() ->
                    assertThat(gateways.meter("sluice_store_instances")).containsOnly(3.0));
            Traffic traffic = Traffic.steady(gateways);
            double mended;
            try (traffic) {
                redis.freeze();
                askForTheWholeDay(gateways, traffic);
                traffic.runFor(OUTAGE_SECONDS);
                redis.thaw();
                mended = traffic.now();
                traffic.runUntilCalm();
                askForTheWholeDay(gateways, traffic);
            }
            Result result =
                    REPORT.add(new Result("Frozen, for a caller with 300 a day", traffic.drain(), mended, Route.DAILY));

            assertThat(result.undecidedByRedis()).as("the outage in %s", result).isNotEmpty();
            assertThat(result.errors()).as("errors in %s", result).isZero();
            // None of these calls was in flight when Redis went, so there is no excess. One that timed out on each
            // gateway may be charged twice.
            assertThat(result.admitted())
                    .as("admitted in %s", result)
                    .isBetween(result.allowed() - 3, result.allowed());
        }
    }

    @Test
    void aHotKeyGetsItsQuotaOnce() {
        try (RedisServer redis = RedisServer.start();
                Gateways gateways = start(List.of(Route.HOT_WINDOW, Route.HOT_BUCKET), at(redis.port()))) {
            await().untilAsserted(() ->
                    assertThat(gateways.meter("sluice_store_instances")).containsOnly(3.0));
            List<App> even = callers(gateways, 4, 4, 4);

            assertWholeQuota(
                    gateways,
                    redis,
                    "A hot key, nearly all on one gateway",
                    Route.HOT_WINDOW,
                    callers(gateways, 8, 1, 0));
            assertWholeQuota(gateways, redis, "A hot key's bucket, on all gateways", Route.HOT_BUCKET, even);

            // An instance cannot know what others took since it last asked, and a reply may be lost with a lease in it.
            assertThat(playHot("A hot key, frozen", gateways, even, redis::freeze, redis::thaw)
                            .admitted())
                    .isBetween(Gateways.HOT_QUOTA * 13L / 16, Gateways.HOT_QUOTA * 17L / 16);
            if (LONG) {
                assertThat(playHot(
                                        "A hot key, `SCRIPT FLUSH`",
                                        gateways,
                                        even,
                                        () -> redis.cli("SCRIPT", "FLUSH"),
                                        () -> {})
                                .admitted())
                        .isEqualTo(Gateways.HOT_QUOTA);
                assertThat(playHot("A hot key, a gateway killed", gateways, even, gateways.apps.get(0)::close, () -> {})
                                .admitted())
                        .isBetween(Gateways.HOT_QUOTA * 14L / 16, (long) Gateways.HOT_QUOTA);
            }
            assertEveryKeyExpires(redis);
        }
    }

    private static List<App> callers(Gateways gateways, int... onEach) {
        return IntStream.range(0, onEach.length)
                .boxed()
                .flatMap(i -> Collections.nCopies(onEach[i], gateways.apps.get(i)).stream())
                .toList();
    }

    private static void assertWholeQuota(
            Gateways gateways, RedisServer redis, String name, Route route, List<App> callers) {
        Traffic traffic = Traffic.none(gateways);
        traffic.hot(callers, route, "ann", Gateways.HOT_QUOTA / 2).join();
        assertThat(redis.cli("KEYS", "*:leases:*"))
                .as("ledgers of leases")
                .contains(route.id().replace("-", ""));
        traffic.hot(callers, route, "ann", Gateways.HOT_QUOTA / 2).join();
        for (App gateway : gateways.apps) {
            assertThat(traffic.call(gateway, route, "ann")).isEqualTo(429);
        }

        assertThat(REPORT.add(new Result(name, traffic.drain(), 0, route)).admitted())
                .isEqualTo(Gateways.HOT_QUOTA);
    }

    /** The fault begins while leases are out. Afterwards, the callers ask for more than is left. */
    private static Result playHot(String name, Gateways gateways, List<App> callers, Runnable fault, Runnable repair) {
        String key = UUID.randomUUID().toString();
        Traffic traffic = Traffic.none(gateways);
        traffic.hot(callers, Route.HOT_WINDOW, key, Gateways.HOT_QUOTA / 10).join();
        CompletableFuture<Void> meanwhile = traffic.hot(callers, Route.HOT_WINDOW, key, Gateways.HOT_QUOTA * 4 / 10);
        fault.run();
        meanwhile.join();
        repair.run();
        List<App> alive = callers.stream()
                .filter(gateway -> traffic.call(gateway, Route.HOT_WINDOW, key) != 0)
                .toList();
        for (App gateway : alive) {
            await().until(() ->
                    gateway.get("/actuator/prometheus").send().body().contains("sluice_store_available 1"));
        }
        traffic.hot(alive, Route.HOT_WINDOW, key, Gateways.HOT_QUOTA * (alive.equals(callers) ? 6 : 10) / 10)
                .join();

        Result result = REPORT.add(new Result(name, traffic.drain(), 0, Route.HOT_WINDOW)
                .only(call -> call.status() != 0 || alive.contains(call.gateway())));
        assertThat(result.errors()).as("errors in %s", result).isZero();
        assertThat(result.slowestMillis())
                .as("slowest in %s", result)
                .isLessThanOrEqualTo(2L * TIMEOUT_MILLIS + HTTP_MILLIS);
        return result;
    }

    /** One caller asks for more than the quota, on each gateway in turn. */
    private static void askForTheWholeDay(Gateways gateways, Traffic traffic) {
        for (int i = 0; i < Gateways.PER_DAY + 30; i++) {
            traffic.call(gateways.apps.get(i % 3), Route.DAILY, "ann");
        }
    }

    @Test
    @Tag("long")
    void sentinelFailsOver() throws IOException {
        try (RedisSentinel redis = new RedisSentinel();
                Gateways gateways = start(redis.properties())) {
            assertRiddenOut(play(
                    "Sentinel failover",
                    gateways,
                    redis.master::kill,
                    0,
                    () -> awaitPromotion(List.of(redis.replica))));
        }
    }

    @Test
    void aClusterIsReshardedAndFailsOver() throws IOException {
        try (RedisCluster redis = new RedisCluster(1);
                Gateways gateways = start(redis.property())) {
            Runnable flush = () -> redis.nodes.forEach(node -> node.cli("SCRIPT", "FLUSH"));
            assertUndisturbed(play("`SCRIPT FLUSH` on a Cluster", gateways, flush, () -> {}));

            // The master that holds the limit whose admissions are counted gives its slots to the next.
            int holder = IntStream.range(0, 3)
                    .filter(i -> redis.nodes.get(i).cli("KEYS", "*:local:*").startsWith("sluice"))
                    .findFirst()
                    .orElseThrow();
            RedisServer heir = redis.nodes.get((holder + 1) % 3);

            assertSurvived(
                    play("Resharding", gateways, () -> redis.moveSlots(redis.nodes.get(holder), heir), 0, () -> {}));

            List<RedisServer> replicas =
                    redis.nodes.stream().filter(node -> !isMaster(node)).toList();
            assertRiddenOut(play("Cluster failover", gateways, heir::kill, 0, () -> awaitPromotion(replicas)));
        }
    }

    private static void awaitPromotion(List<RedisServer> replicas) {
        await().atMost(Duration.ofSeconds(30)).until(() -> replicas.stream().anyMatch(ChaosIT::isMaster));
    }

    private static boolean isMaster(RedisServer server) {
        return server.cli("ROLE").startsWith("master");
    }

    private static String at(int port) {
        return "spring.data.redis.url=redis://127.0.0.1:" + port;
    }

    private static Gateways start(String... properties) {
        return start(List.of(), properties);
    }

    private static Gateways start(List<Route> more, String... properties) {
        Stream<String> timeout = Stream.of("sluice.redis.timeout=" + TIMEOUT_MILLIS + "ms");
        return new Gateways(more, Stream.concat(Stream.of(properties), timeout).toArray(String[]::new)).warm();
    }

    private static Result play(String name, Gateways gateways, Runnable fault, Runnable repair) {
        return play(name, gateways, fault, OUTAGE_SECONDS, repair);
    }

    private static Result play(String name, Gateways gateways, Runnable fault, double seconds, Runnable repair) {
        return REPORT.add(observe(name, Traffic.steady(gateways), fault, seconds, repair));
    }

    private static Result observe(String name, Traffic traffic, Runnable fault, double seconds, Runnable repair) {
        double mended;
        try (traffic) {
            traffic.runFor(LONG ? 2 : 0.3);
            fault.run();
            traffic.runFor(seconds);
            repair.run();
            mended = traffic.now();
            traffic.runUntilCalm();
        }
        return new Result(name, traffic.drain(), mended);
    }

    private static void assertUndisturbed(Result result) {
        assertThat(result.errors()).as("errors in %s", result).isZero();
        assertThat(result.undecidedByRedis()).as("%s", result).isEmpty();
        assertThat(result.admitted()).as("admitted in %s", result).isBetween(1L, result.allowed());
    }

    private static void assertSurvived(Result result) {
        assertThat(result.errors()).as("errors in %s", result).isZero();
        assertThat(result.admitted())
                .as("admitted in %s, with an extra burst at each end", result)
                .isBetween(1L, result.allowed() + 2 * Gateways.PER_SECOND);
        assertThat(result.slowestMillis()).as("slowest in %s", result).isLessThanOrEqualTo(2L * TIMEOUT_MILLIS);
        assertThat(result.recovery()).as("recovery in %s", result).isLessThanOrEqualTo(LONG ? 3 : 5);
    }

    private static void assertRiddenOut(Result result) {
        assertThat(result.undecidedByRedis()).as("the outage in %s", result).isNotEmpty();
        assertSurvived(result);
    }

    /** Each witness's call had a key of its own, so a second call shows what the first was charged. */
    private static void assertChargedAtMostOnce(Result result) {
        Function<Call, Integer> charged = call -> 9
                - Integer.parseInt(
                        call.gateway().get("/witness?key=" + call.key()).send().header("X-RateLimit-Remaining"));
        assertThat(result.undecidedByRedis().stream().map(charged).distinct())
                .as("charges without a reply in %s", result)
                .isSubsetOf(0, 1);
        assertThat(result.on(Route.WITNESS)
                        .filter(call -> call.status() == 200)
                        .map(charged)
                        .distinct())
                .as("charges with a reply in %s", result)
                .containsExactly(1);
    }

    private static void assertEveryKeyExpires(RedisServer redis) {
        assertThat(redis.cli("INFO", "keyspace")).containsPattern("keys=(\\d+),expires=\\1,");
    }
}
