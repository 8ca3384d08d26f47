/** The path of every call: evaluate the limits, ask the store, ask the breaker, then return a refusal or a permit. */
@NullMarked
package dev.sluice.internal.engine.pipeline;

import org.jspecify.annotations.NullMarked;
