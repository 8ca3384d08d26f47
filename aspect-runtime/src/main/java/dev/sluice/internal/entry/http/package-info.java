/** HTTP support that all web stacks share: the request, statuses, headers and the body of a refusal. */
@NullMarked
package dev.sluice.internal.entry.http;

import org.jspecify.annotations.NullMarked;
