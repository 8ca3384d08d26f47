/** The one path of every call: keys, store, breaker, then a refusal or a permit. It knows no framework. */
@NullMarked
package dev.sluice.internal.engine.pipeline;

import org.jspecify.annotations.NullMarked;
