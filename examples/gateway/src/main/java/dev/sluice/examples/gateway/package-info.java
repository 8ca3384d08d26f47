/** A gateway before the shop, whose routes are limited and protected. */
@NullMarked
package dev.sluice.examples.gateway;

import org.jspecify.annotations.NullMarked;
