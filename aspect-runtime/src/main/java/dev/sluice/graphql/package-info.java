/** Refusals as GraphQL errors. */
@NullMarked
package dev.sluice.graphql;

import org.jspecify.annotations.NullMarked;
