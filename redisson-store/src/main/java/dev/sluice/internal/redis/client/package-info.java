/** Finds the application's Redis, and provides a Redisson client for it. */
@NullMarked
package dev.sluice.internal.redis.client;

import org.jspecify.annotations.NullMarked;
