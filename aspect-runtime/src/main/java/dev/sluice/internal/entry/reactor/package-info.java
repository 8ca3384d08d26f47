/** Guards reactive calls. Reactor is an optional dependency, so this package is loaded only if it is present. */
@NullMarked
package dev.sluice.internal.entry.reactor;

import org.jspecify.annotations.NullMarked;
