package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.plan.FallbackCauses;
import dev.sluice.internal.config.settings.TextParser;
import java.lang.reflect.Method;
import java.util.List;

/** A {@code RouterFunction} bean, as one entry point for all its routes. */
final class RouterEntryPoint extends MethodEntryPoint {

    private final String bean;
    private final Class<?> owner;

    /** Fallbacks are methods of {@code owner}, with the signature of {@code HandlerFunction.handle}. */
    RouterEntryPoint(String bean, Class<?> owner, Method handler, boolean blocking) {
        super(owner, "", handler, blocking, true, false);
        this.bean = bean;
        this.owner = owner;
    }

    @Override
    public String name() {
        return TextParser.dashed(bean);
    }

    @Override
    public String identity() {
        return bean;
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        return List.of();
    }

    @Override
    public boolean sendsResponses() {
        return true;
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        if (fallback.contains(":")) {
            throw new IllegalArgumentException("a RouterFunction cannot forward; name a method of "
                    + owner.getSimpleName() + " that takes the ServerRequest and gives the response");
        }
        return super.checkFallback(fallback, causes);
    }

    @Override
    public String toString() {
        return "the RouterFunction " + bean;
    }
}
