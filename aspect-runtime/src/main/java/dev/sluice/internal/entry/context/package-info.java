/** Carries a call's request, security context and trace to other threads. */
@NullMarked
package dev.sluice.internal.entry.context;

import org.jspecify.annotations.NullMarked;
