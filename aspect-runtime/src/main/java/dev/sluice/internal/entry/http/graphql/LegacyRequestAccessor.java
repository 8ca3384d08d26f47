package dev.sluice.internal.entry.http.graphql;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.context.RequestViewHolder;
import dev.sluice.internal.entry.http.Proxies;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.util.ClassUtils;

/** Propagates the request to a GraphQL field's thread on Boot 2.7. A proxy, since later lines lack the interface. */
public record LegacyRequestAccessor(CallThreads threads) implements FactoryBean<Object> {

    public static final String INTERFACE = "org.springframework.graphql.execution.ThreadLocalAccessor";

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
            case "extractValues" -> values.putAll(threads.requestToPropagate());
            case "restoreValues" -> RequestViewHolder.swap((RequestView) values.get(RequestViewHolder.KEY));
            default -> RequestViewHolder.swap(null);
        }
        return null;
    }
}
