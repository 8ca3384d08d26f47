package dev.sluice.aop;

import dev.sluice.expression.Scope;
import dev.sluice.plan.Causes;
import dev.sluice.settings.Text;
import java.lang.reflect.Method;
import java.util.List;

/** A {@code RouterFunction} bean, with all its routes. */
final class RouterPlace extends MethodPlace {

    private final String bean;
    private final Class<?> owner;

    /**
     * @param owner the class that has its fallbacks
     * @param handler {@code HandlerFunction.handle}, whose parameter and result they share
     */
    RouterPlace(String bean, Class<?> owner, Method handler, boolean blocking) {
        super(owner, "", handler, blocking, true, false);
        this.bean = bean;
        this.owner = owner;
    }

    @Override
    public String name() {
        return Text.dashed(bean);
    }

    @Override
    public String identity() {
        return bean;
    }

    @Override
    public List<Scope.Variable> parameters() {
        return List.of();
    }

    @Override
    public String checkFallback(String fallback, Causes causes) {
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
