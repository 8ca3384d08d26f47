/** The ways in which calls reach the pipeline. This package has what they all share. */
@NullMarked
package dev.sluice.internal.entry;

import org.jspecify.annotations.NullMarked;
