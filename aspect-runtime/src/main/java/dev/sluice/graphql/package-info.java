/** Refusals as GraphQL errors, and GraphQL's classification of exceptions for breakers. */
@NullMarked
package dev.sluice.graphql;

import org.jspecify.annotations.NullMarked;
