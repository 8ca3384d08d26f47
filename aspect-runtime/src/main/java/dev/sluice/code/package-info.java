/** The adapter for plain code. */
@NullMarked
package dev.sluice.code;

import org.jspecify.annotations.NullMarked;
