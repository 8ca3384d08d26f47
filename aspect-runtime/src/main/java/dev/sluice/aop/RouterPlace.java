package dev.sluice.aop;

import dev.sluice.expression.Scope;
import dev.sluice.plan.Causes;
import dev.sluice.plan.Place;
import dev.sluice.settings.Text;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A {@code RouterFunction} bean, with all its routes. */
final class RouterPlace implements Place {

    private final String bean;
    private final Class<?> owner;
    private final Method handler;
    private final boolean blocking;
    private final Map<String, Fallbacks> fallbacks = new ConcurrentHashMap<>();

    /**
     * @param owner the class that has its fallbacks
     * @param handler {@code HandlerFunction.handle}, whose parameter and result they share
     */
    RouterPlace(String bean, Class<?> owner, Method handler, boolean blocking) {
        this.bean = bean;
        this.owner = owner;
        this.handler = handler;
        this.blocking = blocking;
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
    public boolean canTimeOut() {
        return !blocking;
    }

    @Override
    public String checkFallback(String fallback, Causes causes) {
        if (fallback.contains(":")) {
            throw new IllegalArgumentException("a RouterFunction cannot forward; name a method of "
                    + owner.getSimpleName() + " that takes the ServerRequest and gives the response");
        }
        causes.requireTaken(fallbacks(fallback).taken());
        return fallback;
    }

    @Override
    public Predicate<Class<?>> causesAnswered(String fallback) {
        return fallbacks(fallback)::takes;
    }

    Fallbacks fallbacks(String name) {
        return fallbacks.computeIfAbsent(name, key -> new Fallbacks(owner, handler, name));
    }

    Method handler() {
        return handler;
    }

    @Override
    public String toString() {
        return "the RouterFunction " + bean;
    }
}
