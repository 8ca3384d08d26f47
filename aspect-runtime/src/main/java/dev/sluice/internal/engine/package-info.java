/** Decides whether a call may run, and records how it ended. It knows nothing of Spring, requests or Redis. */
@NullMarked
package dev.sluice.internal.engine;

import org.jspecify.annotations.NullMarked;
