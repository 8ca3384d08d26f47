package dev.sluice.internal.redis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the Redis store behaves.
 *
 * @param namespace keeps applications that share a Redis apart
 * @param timeout how long Redis may take to answer
 * @param clientClock whether time comes from this instance instead of from Redis
 * @param instances the size of the fleet, until Redis has been asked
 * @param owner for an application without a name, what tells it from others that would get the same namespace
 */
public record RedisSettings(
        String namespace,
        Duration timeout,
        boolean clientClock,
        int instances,
        @Nullable String owner) {

    public RedisSettings(String namespace, Duration timeout, boolean clientClock, int instances) {
        this(namespace, timeout, clientClock, instances, null);
    }
}
