package dev.sluice.internal.redis.client;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/** Calls getters by name, on objects whose types differ between Boot versions while their getters do not. */
final class BeanGetters {

    private final BeanWrapper bean;

    BeanGetters(Object target) {
        this.bean = new BeanWrapperImpl(target);
    }

    boolean has(String property) {
        return bean.isReadableProperty(property);
    }

    /** Returns null also if this Boot version has no such property. */
    <T> @Nullable T find(String property, Class<T> type) {
        return has(property) ? type.cast(bean.getPropertyValue(property)) : null;
    }

    <T> T get(String property, Class<T> type) {
        return requireNonNull(find(property, type), property);
    }
}
