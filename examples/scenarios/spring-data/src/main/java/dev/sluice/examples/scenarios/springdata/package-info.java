/** An application that has its own use for Redis. */
@NullMarked
package dev.sluice.examples.scenarios.springdata;

import org.jspecify.annotations.NullMarked;
