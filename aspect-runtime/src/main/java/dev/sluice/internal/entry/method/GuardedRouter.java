package dev.sluice.internal.entry.method;

import java.util.function.Supplier;

/** A guarded {@code RouterFunction} bean. {@code owner} supplies the object that has its fallback methods. */
public record GuardedRouter(GuardedMethod method, Supplier<Object> owner) {}
