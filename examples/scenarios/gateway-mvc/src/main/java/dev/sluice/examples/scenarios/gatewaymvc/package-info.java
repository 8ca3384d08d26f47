/** A route of Gateway Server WebMVC. */
@NullMarked
package dev.sluice.examples.scenarios.gatewaymvc;

import org.jspecify.annotations.NullMarked;
