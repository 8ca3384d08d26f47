package dev.sluice.examples;

import dev.sluice.internal.redis.RedisServer;

/**
 * One deployment per store, started on first use and ended with the tests, because start-ups take most of a run.
 *
 * <p>A test that shares them uses keys, a limit or a breaker of its own, or leaves them as it found them.
 */
public final class Shared {

    /** Short enough to wait for, and long enough to be seen open on a busy machine. */
    private static final String OPEN_FOR = "--sluice.breakers.orders.open-for=2s";

    private Shared() {}

    static Deployment inMemory() {
        return InMemory.DEPLOYMENT;
    }

    static Deployment onRedis() {
        return OnRedis.DEPLOYMENT;
    }

    // A class is initialised once, so a start-up that fails is not repeated for every test.
    private static final class InMemory {
        static final Deployment DEPLOYMENT = Deployment.start(OPEN_FOR);
    }

    private static final class OnRedis {
        static final Deployment DEPLOYMENT = Deployment.start(
                OPEN_FOR,
                "--sluice.store=redis",
                "--spring.data.redis.host=127.0.0.1",
                "--spring.data.redis.port=" + startRedis().port());
    }

    public static RedisServer startRedis() {
        var server = RedisServer.start();
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        return server;
    }
}
