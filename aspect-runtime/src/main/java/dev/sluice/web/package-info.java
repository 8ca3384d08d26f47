/** What Spring MVC and WebFlux share: controller advice. */
@NullMarked
package dev.sluice.web;

import org.jspecify.annotations.NullMarked;
