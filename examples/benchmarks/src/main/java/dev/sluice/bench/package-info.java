/** The benchmarks. Each race has a package, and a name in {@link dev.sluice.bench.Bench}. */
@NullMarked
package dev.sluice.bench;

import org.jspecify.annotations.NullMarked;
