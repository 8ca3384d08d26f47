/** A Spring Cloud Config server, for the tests of live settings. */
@NullMarked
package dev.sluice.examples.scenarios.config;

import org.jspecify.annotations.NullMarked;
