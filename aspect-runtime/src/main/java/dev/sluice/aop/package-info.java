/** The adapter for methods: one Spring AOP advisor that weaves both annotations. */
@NullMarked
package dev.sluice.aop;

import org.jspecify.annotations.NullMarked;
