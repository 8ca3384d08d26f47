/** Turns what annotations, routes and properties declare into the guards that the pipeline enforces. */
@NullMarked
package dev.sluice.internal.config.plan;

import org.jspecify.annotations.NullMarked;
