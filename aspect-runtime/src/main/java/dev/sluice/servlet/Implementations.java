package dev.sluice.servlet;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;

/** Implements the servlet API's interfaces at run time, since they are javax on Boot 2.7 and jakarta after. */
final class Implementations {

    /** The body of a method that returns nothing. */
    interface Body {
        void run(Object[] arguments) throws Throwable;
    }

    private Implementations() {}

    /** @param methods by name; the others do nothing */
    static Object of(Class<?> type, Map<String, Body> methods) {
        Object identity = new Object();
        InvocationHandler handler = (proxy, method, arguments) -> {
            Body body = methods.get(method.getName());
            if (body != null) {
                body.run(arguments);
                return null;
            }
            return switch (method.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> identity.hashCode();
                case "toString" -> "Sluice's " + type.getSimpleName();
                default -> null;
            };
        };
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }
}
