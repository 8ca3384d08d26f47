/** The adapter for WebFlux exchanges, which the gateway bridge uses too. */
@NullMarked
package dev.sluice.webflux;

import org.jspecify.annotations.NullMarked;
