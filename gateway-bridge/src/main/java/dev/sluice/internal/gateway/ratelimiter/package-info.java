/** Runs the gateway's own {@code RequestRateLimiter} filter on Sluice's store, so that its routes need no change. */
@NullMarked
package dev.sluice.internal.gateway.ratelimiter;

import org.jspecify.annotations.NullMarked;
