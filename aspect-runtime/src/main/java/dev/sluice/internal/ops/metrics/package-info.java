/** Micrometer meters. Their tags are names from the plan, never values from a request. */
@NullMarked
package dev.sluice.internal.ops.metrics;

import org.jspecify.annotations.NullMarked;
