/** The algorithms, as pure functions: usage and time in, verdict and usage out. The Redis script mirrors their changes. */
@NullMarked
package dev.sluice.internal.store.algorithm;

import org.jspecify.annotations.NullMarked;
