/** The adapter for the router functions of WebFlux. */
@NullMarked
package dev.sluice.webfluxfn;

import org.jspecify.annotations.NullMarked;
