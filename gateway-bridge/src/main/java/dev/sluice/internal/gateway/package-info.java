/** The adapter for Spring Cloud Gateway: it turns the rules declared for each route into filters. */
@NullMarked
package dev.sluice.internal.gateway;

import org.jspecify.annotations.NullMarked;
