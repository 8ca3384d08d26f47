/** The store that keeps usage in Redis, shared by every instance. */
@NullMarked
package dev.sluice.internal.redis;

import org.jspecify.annotations.NullMarked;
