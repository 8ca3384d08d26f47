/** The algorithms, as pure functions from usage and time to verdict and usage. The Redis script mirrors them. */
@NullMarked
package dev.sluice.internal.store.algorithm;

import org.jspecify.annotations.NullMarked;
