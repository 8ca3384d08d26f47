/** Compiles SpEL expressions, checks them at start-up, and gives them read-only access to a call. */
@NullMarked
package dev.sluice.internal.config.expression;

import org.jspecify.annotations.NullMarked;
