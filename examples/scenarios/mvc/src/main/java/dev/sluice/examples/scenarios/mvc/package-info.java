/** The scenarios on Spring MVC. */
@NullMarked
package dev.sluice.examples.scenarios.mvc;

import org.jspecify.annotations.NullMarked;
