package dev.sluice.internal.entry.http.webflux;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Adds the application's CORS headers to a refusal that comes before its CORS handling. It runs the application's
 * {@code CorsWebFilter}, whether alone or in Spring Security's chain, and then looks up the request's handler or route,
 * which adds that one's headers. Each leaves alone a response that has them already.
 */
public final class WebFluxCors {

    private static final String SECURITY_CHAIN = "org.springframework.security.web.server.SecurityWebFilterChain";

    private final Supplier<List<CorsWebFilter>> filters;
    private final Supplier<List<?>> securityChains;
    private final Supplier<List<HandlerMapping>> mappings;
    private final @Nullable Class<?> chainType;

    public WebFluxCors(ApplicationContext beans) {
        ClassLoader loader = beans.getClassLoader();
        Class<?> type = ClassUtils.isPresent(SECURITY_CHAIN, loader)
                ? ClassUtils.resolveClassName(SECURITY_CHAIN, loader)
                : null;
        this.chainType = type;
        this.filters = SingletonSupplier.of(
                () -> beans.getBeanProvider(CorsWebFilter.class).orderedStream().toList());
        this.securityChains = SingletonSupplier.of(() -> type == null
                ? List.of()
                : beans.getBeanProvider(type).orderedStream().toList());
        this.mappings = SingletonSupplier.of(() ->
                beans.getBeanProvider(HandlerMapping.class).orderedStream().toList());
    }

    Mono<Void> addHeaders(ServerWebExchange exchange) {
        Mono<?> handler = Flux.fromIterable(mappings.get())
                .concatMap(mapping -> mapping.getHandler(exchange), 0)
                .next();
        return Flux.fromIterable(securityChains.get())
                .filterWhen(chain -> call(chain, "matches", exchange).cast(Boolean.class), 1)
                .next()
                .flatMapMany(chain -> call(chain, "getWebFilters"))
                .ofType(CorsWebFilter.class)
                .concatWith(Flux.fromIterable(filters.get()))
                .concatMap(filter -> filter.filter(exchange, passed -> Mono.empty()))
                .then(handler)
                .then()
                // As for a wrong method, whose usual response has no CORS headers either.
                .onErrorResume(unmappable -> Mono.empty());
    }

    /** By reflection, since Spring Security's web module is optional. */
    private Flux<?> call(Object chain, String name, Object... arguments) {
        Method method = ClassUtils.getMethod(requireNonNull(chainType), name, (Class<?>[]) null);
        return Flux.from((Publisher<?>) requireNonNull(ReflectionUtils.invokeMethod(method, chain, arguments)));
    }
}
