/** Implements {@code Limiter} and {@code Limiters}. */
@NullMarked
package dev.sluice.internal.entry.limiter;

import org.jspecify.annotations.NullMarked;
