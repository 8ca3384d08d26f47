/** The adapter for servlet requests. */
@NullMarked
package dev.sluice.internal.entry.http.servlet;

import org.jspecify.annotations.NullMarked;
