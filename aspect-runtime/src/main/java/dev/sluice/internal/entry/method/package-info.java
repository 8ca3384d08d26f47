/** The adapter for methods: one Spring AOP advisor that weaves both annotations. */
@NullMarked
package dev.sluice.internal.entry.method;

import org.jspecify.annotations.NullMarked;
