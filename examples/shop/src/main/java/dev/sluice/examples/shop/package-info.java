/** A shop whose Spring MVC controllers are limited and protected. */
@NullMarked
package dev.sluice.examples.shop;

import org.jspecify.annotations.NullMarked;
