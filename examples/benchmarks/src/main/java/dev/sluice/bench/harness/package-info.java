/** What all races share: the order of heats, the load and the table. It knows no contender. */
@NullMarked
package dev.sluice.bench.harness;

import org.jspecify.annotations.NullMarked;
