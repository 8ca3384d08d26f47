/** Controller advice and exception handlers, which Spring MVC and WebFlux share. */
@NullMarked
package dev.sluice.internal.entry.http.advice;

import org.jspecify.annotations.NullMarked;
