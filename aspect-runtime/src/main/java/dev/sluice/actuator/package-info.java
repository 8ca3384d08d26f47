/** The actuator endpoint, and the console that it serves. */
@NullMarked
package dev.sluice.actuator;

import org.jspecify.annotations.NullMarked;
