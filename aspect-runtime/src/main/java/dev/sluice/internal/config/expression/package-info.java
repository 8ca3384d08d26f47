/** SpEL, checked at start-up and confined to reading. */
@NullMarked
package dev.sluice.internal.config.expression;

import org.jspecify.annotations.NullMarked;
