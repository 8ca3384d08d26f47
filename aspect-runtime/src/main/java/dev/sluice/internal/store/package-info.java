/** The contract of a store: one atomic operation on what callers have used. Times and spans are in microseconds. */
@NullMarked
package dev.sluice.internal.store;

import org.jspecify.annotations.NullMarked;
