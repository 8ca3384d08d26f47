/** Start-up with many limits. */
@NullMarked
package dev.sluice.bench.startup;

import org.jspecify.annotations.NullMarked;
