/** The store's state in the actuator's health report. */
@NullMarked
package dev.sluice.autoconfigure.redis;

import org.jspecify.annotations.NullMarked;
