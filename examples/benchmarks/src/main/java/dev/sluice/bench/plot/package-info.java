/** The picture of what each algorithm makes of the same traffic. */
@NullMarked
package dev.sluice.bench.plot;

import org.jspecify.annotations.NullMarked;
