/** What the scenarios need on every web stack. A fixture for the tests, not an example to follow. */
@NullMarked
package dev.sluice.examples.scenarios;

import org.jspecify.annotations.NullMarked;
