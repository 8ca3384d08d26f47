/** The store's state in the actuator's health report. */
@NullMarked
package dev.sluice.redis.health;

import org.jspecify.annotations.NullMarked;
