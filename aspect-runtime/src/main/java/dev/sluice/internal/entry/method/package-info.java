/** Guards bean methods, through one Spring AOP advisor for both annotations, and router functions. */
@NullMarked
package dev.sluice.internal.entry.method;

import org.jspecify.annotations.NullMarked;
