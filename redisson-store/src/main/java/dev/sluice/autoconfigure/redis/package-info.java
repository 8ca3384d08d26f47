/** Auto-configuration of the Redis store and of the store's health indicator. */
@NullMarked
package dev.sluice.autoconfigure.redis;

import org.jspecify.annotations.NullMarked;
