package dev.sluice.internal.entry.http.servlet;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.entry.http.CorsHeaders;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Adds the application's CORS headers to a refusal that comes before its CORS handling. The configuration is that of
 * its {@code CorsFilter}, whether alone or in Spring Security's chain, or else that of the request's handler.
 */
public final class ServletCors {

    private static final String SECURITY = "springSecurityFilterChain";
    private static final boolean MVC =
            ClassUtils.isPresent("org.springframework.web.servlet.HandlerMapping", ServletCors.class.getClassLoader());

    private final Supplier<List<Object>> filters;
    private final Supplier<List<?>> securityChains;
    private final Supplier<List<?>> mappings;

    public ServletCors(ApplicationContext beans) {
        this.filters = SingletonSupplier.of(() -> Stream.<Object>concat(
                        beans.getBeanProvider(CorsFilter.class).orderedStream(),
                        beans.getBeanProvider(FilterRegistrationBean.class)
                                .orderedStream()
                                .filter(FilterRegistrationBean::isEnabled)
                                .flatMap(bean -> property(bean, "filter")))
                .toList());
        this.securityChains = SingletonSupplier.of(() -> beans.containsBean(SECURITY)
                ? items(beans.getBean(SECURITY), "filterChains").toList()
                : List.of());
        this.mappings = SingletonSupplier.of(() -> MVC ? Mvc.mappings(beans) : List.of());
    }

    /** Lets scripts read the rate-limit headers. */
    static void exposeHeaders(Object response) {
        addOnce(response, CorsHeaders.EXPOSE_HEADERS, CorsHeaders.HEADERS);
    }

    private static void addOnce(Object response, String name, String value) {
        if (!ServletApi.hasHeader(response, name, value)) {
            ServletApi.addHeader(response, name, value);
        }
    }

    void addHeaders(Object request, Object response) {
        CorsConfiguration cors =
                ServletApi.hasHeader(response, CorsHeaders.ALLOW_ORIGIN) ? null : configuration(request);
        String origin = cors == null
                ? null
                : cors.checkOrigin(ServletApi.headers(request, "Origin").get(0));
        if (cors == null || origin == null) {
            return;
        }
        addOnce(response, "Vary", "Origin");
        ServletApi.setHeader(response, CorsHeaders.ALLOW_ORIGIN, origin);
        if (Boolean.TRUE.equals(cors.getAllowCredentials())) {
            ServletApi.setHeader(response, "Access-Control-Allow-Credentials", "true");
        }
        requireNonNullElse(cors.getExposedHeaders(), List.<String>of())
                .forEach(name -> ServletApi.addHeader(response, CorsHeaders.EXPOSE_HEADERS, name));
    }

    private @Nullable CorsConfiguration configuration(Object request) {
        try {
            ServletApi.call(ServletRequestPathUtils.class, "parseAndCache", null, request);
            Stream<Object> ofSecurity = securityChains.get().stream()
                    .filter(chain -> Boolean.TRUE.equals(ServletApi.call(chain.getClass(), "matches", chain, request)))
                    .limit(1)
                    .flatMap(chain -> items(chain, "filters"));
            Stream<Object> ofFilters = Stream.concat(ofSecurity, filters.get().stream())
                    .filter(CorsFilter.class::isInstance)
                    .flatMap(filter ->
                            Stream.ofNullable(new DirectFieldAccessor(filter).getPropertyValue("configSource")));
            Stream<Object> ofHandler = mappings.get().stream()
                    .flatMap(mapping -> Mvc.handler(mapping, request))
                    .limit(1)
                    .flatMap(Mvc::corsSources);
            return (CorsConfiguration) Stream.concat(ofFilters, ofHandler)
                    .flatMap(source -> Stream.ofNullable(
                            ServletApi.call(CorsConfigurationSource.class, "getCorsConfiguration", source, request)))
                    .findFirst()
                    .orElse(null);
        } catch (RuntimeException unmappable) {
            // As for a wrong method or a malformed path, whose usual response has no CORS headers either.
            return null;
        }
    }

    private static Stream<Object> property(Object owner, String name) {
        BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(owner);
        return bean.isReadableProperty(name) ? Stream.ofNullable(bean.getPropertyValue(name)) : Stream.empty();
    }

    private static Stream<Object> items(Object owner, String name) {
        return property(owner, name).flatMap(list -> ((List<?>) list).stream());
    }

    /** A separate class, so that it is loaded only if Spring MVC is present. */
    private static final class Mvc {

        static List<?> mappings(ApplicationContext beans) {
            return beans.getBeanProvider(HandlerMapping.class).orderedStream().toList();
        }

        static Stream<Object> handler(Object mapping, Object request) {
            return Stream.ofNullable(ServletApi.call(HandlerMapping.class, "getHandler", mapping, request));
        }

        static Stream<Object> corsSources(Object handler) {
            return ((HandlerExecutionChain) handler)
                    .getInterceptorList().stream()
                            .filter(CorsConfigurationSource.class::isInstance)
                            .map(Object.class::cast);
        }
    }
}
