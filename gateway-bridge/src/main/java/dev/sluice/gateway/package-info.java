/** The gateway bridge's API. */
@NullMarked
package dev.sluice.gateway;

import org.jspecify.annotations.NullMarked;
