/** The scenarios on WebFlux and the gateway. The profiles are webflux, route-bean and yaml-route. */
@NullMarked
package dev.sluice.examples.scenarios.reactive;

import org.jspecify.annotations.NullMarked;
