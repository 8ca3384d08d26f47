/** Limiters, exceptions and extension points. Packages under {@code internal} may change in any release. */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
