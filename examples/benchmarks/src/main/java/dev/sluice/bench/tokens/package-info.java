/** Replays calls to a language model through gateways that share a budget of tokens. */
@NullMarked
package dev.sluice.bench.tokens;

import org.jspecify.annotations.NullMarked;
