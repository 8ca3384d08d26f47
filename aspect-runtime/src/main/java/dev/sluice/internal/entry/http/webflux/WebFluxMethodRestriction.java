package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.entry.method.MethodRestriction;
import dev.sluice.internal.entry.reactor.ReactiveReturnType;
import java.lang.reflect.Method;
import java.util.Optional;

/** Requires guarded WebFlux handlers to return Mono or Flux, since the request travels in the Reactor context. */
public final class WebFluxMethodRestriction implements MethodRestriction {

    @Override
    public Optional<String> violation(Method method, boolean handler) {
        return handler && hidesRequestsFrom(method)
                ? Optional.of("a guarded WebFlux handler must return Mono or Flux, not "
                        + method.getReturnType().getSimpleName())
                : Optional.empty();
    }

    @Override
    public boolean hidesRequestsFrom(Method method) {
        return !ReactiveReturnType.carriesReactorContext(method);
    }
}
