/** Refusals as GraphQL errors, and GraphQL's classification of exceptions for breakers. */
@NullMarked
package dev.sluice.internal.entry.http.graphql;

import org.jspecify.annotations.NullMarked;
