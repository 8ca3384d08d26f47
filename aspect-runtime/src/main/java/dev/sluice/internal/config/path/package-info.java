/** Finds the rules whose {@code paths} match a request. Used only in web applications. */
@NullMarked
package dev.sluice.internal.config.path;

import org.jspecify.annotations.NullMarked;
