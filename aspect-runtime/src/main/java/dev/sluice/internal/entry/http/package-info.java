/** What is the same over HTTP on every web stack: the caller, statuses, headers and the body of a refusal. */
@NullMarked
package dev.sluice.internal.entry.http;

import org.jspecify.annotations.NullMarked;
