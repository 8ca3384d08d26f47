/** The actuator endpoint, and the console that it serves. */
@NullMarked
package dev.sluice.internal.ops.actuator;

import org.jspecify.annotations.NullMarked;
