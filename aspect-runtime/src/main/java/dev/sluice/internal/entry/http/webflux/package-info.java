/** The adapter for WebFlux exchanges, which the gateway bridge uses too. */
@NullMarked
package dev.sluice.internal.entry.http.webflux;

import org.jspecify.annotations.NullMarked;
