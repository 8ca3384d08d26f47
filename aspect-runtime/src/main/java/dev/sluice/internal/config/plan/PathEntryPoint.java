package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.settings.RuleCatalog;
import java.util.List;

/** The requests that one block of properties selects by its {@code paths}. */
record PathEntryPoint(RuleCatalog.Entry entry, boolean canTimeOut) implements EntryPoint {

    @Override
    public String name() {
        return entry.name();
    }

    @Override
    public String identity() {
        return toString();
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        return List.of();
    }

    @Override
    public boolean guardsRequests() {
        return true;
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        throw new IllegalArgumentException(
                "there is no fallback; use a RejectionRenderer bean to change the response, or annotate the handler");
    }

    @Override
    public boolean takesDefaultFallback() {
        return false;
    }

    @Override
    public String toString() {
        return "the paths of " + entry.source().origin().text();
    }
}
