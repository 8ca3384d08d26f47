/** What Spring MVC and WebFlux share: controller advice. */
@NullMarked
package dev.sluice.internal.entry.http.advice;

import org.jspecify.annotations.NullMarked;
