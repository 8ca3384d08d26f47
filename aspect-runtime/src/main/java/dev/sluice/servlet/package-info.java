/** The adapter for servlet requests. */
@NullMarked
package dev.sluice.servlet;

import org.jspecify.annotations.NullMarked;
