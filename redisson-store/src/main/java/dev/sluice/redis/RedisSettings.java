package dev.sluice.redis;

import java.time.Duration;

/**
 * How the Redis store behaves.
 *
 * @param namespace keeps applications that share a Redis apart
 * @param timeout how long Redis may take to answer
 * @param clientClock whether time comes from this instance instead of from Redis
 * @param instances the size of the fleet, until Redis has been asked
 */
public record RedisSettings(String namespace, Duration timeout, boolean clientClock, int instances) {}
