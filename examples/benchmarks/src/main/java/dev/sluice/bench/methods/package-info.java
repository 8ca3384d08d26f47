/** Annotated methods, with limits in memory. */
@NullMarked
package dev.sluice.bench.methods;

import org.jspecify.annotations.NullMarked;
