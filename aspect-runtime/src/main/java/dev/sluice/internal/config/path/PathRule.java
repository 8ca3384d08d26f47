package dev.sluice.internal.config.path;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.engine.pipeline.Guard;
import java.util.Set;

/**
 * A limit or a breaker that applies by path.
 *
 * @param id a limit's id, or a breaker's name after a word that sets it apart
 * @param methods empty for all
 */
public record PathRule(String id, PathPatterns patterns, Set<String> methods, PathStage stage, Guard<Call> guard) {}
