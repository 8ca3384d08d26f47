/** The gateway bridge's auto-configurations. */
@NullMarked
package dev.sluice.autoconfigure.gateway;

import org.jspecify.annotations.NullMarked;
