/** The Redis store against other rate limiters on Redis, with no HTTP or proxy in the way. */
@NullMarked
package dev.sluice.bench.store;

import org.jspecify.annotations.NullMarked;
