/** The annotations that declare limits and breakers. */
@NullMarked
package dev.sluice.annotation;

import org.jspecify.annotations.NullMarked;
