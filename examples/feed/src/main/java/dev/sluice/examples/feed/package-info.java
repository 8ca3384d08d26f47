/** A price feed whose Spring WebFlux controller is limited and protected. */
@NullMarked
package dev.sluice.examples.feed;

import org.jspecify.annotations.NullMarked;
