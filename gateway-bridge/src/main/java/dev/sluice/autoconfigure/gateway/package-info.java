/** The bridge's Micrometer meters. */
@NullMarked
package dev.sluice.autoconfigure.gateway;

import org.jspecify.annotations.NullMarked;
