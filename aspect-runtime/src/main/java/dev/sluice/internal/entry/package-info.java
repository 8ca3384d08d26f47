/** Brings calls to the pipeline. This package holds what all kinds of entry point share. */
@NullMarked
package dev.sluice.internal.entry;

import org.jspecify.annotations.NullMarked;
