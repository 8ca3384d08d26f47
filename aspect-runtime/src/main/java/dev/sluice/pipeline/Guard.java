package dev.sluice.pipeline;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everything that stands before one method or route.
 *
 * @param needsUser whether an expression reads {@code user}, which a reactive request must look up first
 */
public record Guard(List<Limit> limits, @Nullable Protection protection, boolean needsUser) {}
