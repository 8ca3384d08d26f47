/** Support for applications' own tests. */
@NullMarked
package dev.sluice.test;

import org.jspecify.annotations.NullMarked;
