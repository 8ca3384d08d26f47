package dev.sluice.internal.redis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the Redis store behaves.
 *
 * @param namespace keeps applications that share a Redis apart
 * @param timeout how long Redis may take to respond
 * @param clientClock whether time comes from this instance instead of from Redis
 * @param instances the number of instances to assume until heartbeats have counted them
 * @param leases whether busy keys take permits in advance
 * @param owner identifies an unnamed application among others with the same namespace; null if it has a name
 */
public record RedisSettings(
        String namespace,
        Duration timeout,
        boolean clientClock,
        int instances,
        boolean leases,
        @Nullable String owner) {

    public RedisSettings(String namespace, Duration timeout, boolean clientClock, int instances) {
        this(namespace, timeout, clientClock, instances, true, null);
    }
}
