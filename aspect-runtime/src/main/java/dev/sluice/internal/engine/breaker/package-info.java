/** Circuit breakers, whose state Resilience4j keeps. */
@NullMarked
package dev.sluice.internal.engine.breaker;

import org.jspecify.annotations.NullMarked;
