/** The adapter for the router functions of Spring MVC. */
@NullMarked
package dev.sluice.mvcfn;

import org.jspecify.annotations.NullMarked;
