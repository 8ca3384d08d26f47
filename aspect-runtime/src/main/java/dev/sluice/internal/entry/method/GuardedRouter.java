package dev.sluice.internal.entry.method;

import java.util.function.Supplier;

/**
 * One {@code RouterFunction} bean, ready for requests.
 *
 * @param owner gives the object whose methods are its fallbacks
 */
public record GuardedRouter(GuardedMethod method, Supplier<Object> owner) {}
