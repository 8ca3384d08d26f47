/** Makes calls wait for a permit, or for their turn in a leaky bucket, without holding a thread. */
@NullMarked
package dev.sluice.internal.engine.waiting;

import org.jspecify.annotations.NullMarked;
