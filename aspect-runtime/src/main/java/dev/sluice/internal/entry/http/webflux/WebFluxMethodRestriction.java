package dev.sluice.internal.entry.http.webflux;

import dev.sluice.internal.entry.method.MethodRestriction;
import dev.sluice.internal.entry.reactor.ReactiveReturnType;
import java.lang.reflect.Method;
import java.util.Optional;

/** In WebFlux the request travels in Reactor's context, so only a method that returns one of Reactor's types has it. */
public final class WebFluxMethodRestriction implements MethodRestriction {

    @Override
    public Optional<String> objection(Method method, boolean handler) {
        return handler && hidesRequestsFrom(method)
                ? Optional.of("a guarded WebFlux handler must return Mono or Flux, not "
                        + method.getReturnType().getSimpleName())
                : Optional.empty();
    }

    @Override
    public boolean hidesRequestsFrom(Method method) {
        return !ReactiveReturnType.isReactors(method);
    }
}
