package dev.sluice.graphql;

import dev.sluice.aop.CallerHolder;
import dev.sluice.aop.Threads;
import dev.sluice.expression.Caller;
import dev.sluice.http.Proxies;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/** Brings the caller to a field's thread on Boot 2.7. Later lines lack the interface, so it is implemented by name. */
record CallerAccessor(Threads threads) implements FactoryBean<Object> {

    static final String INTERFACE = "org.springframework.graphql.execution.ThreadLocalAccessor";

    @Override
    public Class<?> getObjectType() {
        return ClassUtils.resolveClassName(INTERFACE, getClass().getClassLoader());
    }

    @Override
    @SuppressWarnings("unchecked") // Each method of the interface takes this map.
    public Object getObject() {
        return Proxies.implement(
                getObjectType(), (method, arguments) -> call(method.getName(), (Map<String, Object>) arguments[0]));
    }

    private @Nullable Object call(String method, Map<String, Object> values) {
        switch (method) {
            case "extractValues" -> values.putAll(threads.callerToPropagate());
            case "restoreValues" -> CallerHolder.swap((Caller) values.get(CallerHolder.KEY));
            default -> CallerHolder.swap(null);
        }
        return null;
    }
}
