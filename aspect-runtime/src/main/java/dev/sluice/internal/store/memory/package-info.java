/** The store that keeps usage in this instance's heap. */
@NullMarked
package dev.sluice.internal.store.memory;

import org.jspecify.annotations.NullMarked;
