/** Circuit breakers, whose state Resilience4j keeps. */
@NullMarked
package dev.sluice.breaker;

import org.jspecify.annotations.NullMarked;
