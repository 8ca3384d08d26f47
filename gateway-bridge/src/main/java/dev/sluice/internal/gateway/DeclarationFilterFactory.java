package dev.sluice.internal.gateway;

import java.lang.annotation.Annotation;
import java.util.LinkedHashMap;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.factory.AbstractGatewayFilterFactory;

/** Lets a route definition name one of the annotations as a filter, with its attributes as the arguments. */
public final class DeclarationFilterFactory extends AbstractGatewayFilterFactory<DeclarationFilterFactory.Arguments> {

    /** A map rather than a bean, so that an unknown argument is reported instead of ignored. */
    public static final class Arguments extends LinkedHashMap<String, Object> {
        private static final long serialVersionUID = 1L;
    }

    private final Class<? extends Annotation> kind;

    public DeclarationFilterFactory(Class<? extends Annotation> kind) {
        super(Arguments.class);
        this.kind = kind;
    }

    @Override
    public String name() {
        return kind.getSimpleName();
    }

    @Override
    public GatewayFilter apply(Arguments arguments) {
        return new DeclarationFilter(kind, arguments);
    }
}
