/** The adapter for Spring Cloud Gateway: it turns what is declared for routes into one filter on each. */
@NullMarked
package dev.sluice.internal.gateway;

import org.jspecify.annotations.NullMarked;
