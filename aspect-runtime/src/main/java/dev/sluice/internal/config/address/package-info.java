/** Finds the client's address, which expressions know as {@code ip}. */
@NullMarked
package dev.sluice.internal.config.address;

import org.jspecify.annotations.NullMarked;
