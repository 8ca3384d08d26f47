package dev.sluice.gateway;

import java.lang.annotation.Annotation;
import java.util.LinkedHashMap;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.factory.AbstractGatewayFilterFactory;

/** Lets a route definition name one of the annotations as a filter, with its attributes as the arguments. */
final class DeclaringFilterFactory extends AbstractGatewayFilterFactory<DeclaringFilterFactory.Arguments> {

    /** Bound as they are, so that an unknown one is an error and not ignored. */
    public static final class Arguments extends LinkedHashMap<String, Object> {
        private static final long serialVersionUID = 1L;
    }

    private final Class<? extends Annotation> kind;

    DeclaringFilterFactory(Class<? extends Annotation> kind) {
        super(Arguments.class);
        this.kind = kind;
    }

    @Override
    public String name() {
        return kind.getSimpleName();
    }

    @Override
    public GatewayFilter apply(Arguments arguments) {
        return new DeclaringFilter(kind, arguments);
    }
}
