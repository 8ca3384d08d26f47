/** Counts the tokens of calls to a language model, from the requests and responses that pass through a route. */
@NullMarked
package dev.sluice.internal.gateway.tokens;

import org.jspecify.annotations.NullMarked;
