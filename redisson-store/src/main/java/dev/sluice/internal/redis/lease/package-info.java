/** Takes permits from Redis in advance for busy keys, and decides their calls in memory. */
@NullMarked
package dev.sluice.internal.redis.lease;

import org.jspecify.annotations.NullMarked;
