/** The contract of a store: one atomic operation on the usage of keys. Times and durations are in microseconds. */
@NullMarked
package dev.sluice.internal.store;

import org.jspecify.annotations.NullMarked;
