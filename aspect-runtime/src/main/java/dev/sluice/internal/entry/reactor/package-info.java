/** Reactive calls. The only part of the runtime, besides the WebFlux adapter, that needs Reactor. */
@NullMarked
package dev.sluice.internal.entry.reactor;

import org.jspecify.annotations.NullMarked;
