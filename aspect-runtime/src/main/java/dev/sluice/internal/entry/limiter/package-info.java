/** The adapter for plain code. */
@NullMarked
package dev.sluice.internal.entry.limiter;

import org.jspecify.annotations.NullMarked;
