/** Micrometer meters. Their tags are names from the plan, never anything that a caller sent. */
@NullMarked
package dev.sluice.internal.ops.metrics;

import org.jspecify.annotations.NullMarked;
