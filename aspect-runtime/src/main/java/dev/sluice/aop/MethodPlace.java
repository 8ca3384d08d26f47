package dev.sluice.aop;

import dev.sluice.expression.Scope;
import dev.sluice.http.Outcomes;
import dev.sluice.plan.Causes;
import dev.sluice.plan.Place;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Text;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.util.ClassUtils;

/** A method, as one class has it. */
final class MethodPlace implements Place {

    /** Results whose work goes on, unseen, after the method has returned. */
    private static final Pattern UNWATCHABLE = Pattern.compile(
            "java\\.util\\.concurrent\\.(Callable|Future)|kotlinx\\.coroutines\\.flow\\.Flow|org\\.springframework\\..*\\.(ListenableFuture|DeferredResult|WebAsyncTask|\\w+Emitter|StreamingResponseBody)");

    private final Class<?> owner;
    private final boolean blocking;
    private final Method method;
    private final OptionalInt declaredStatus;
    private final boolean handler;
    private final Map<String, Fallbacks> fallbacks = new ConcurrentHashMap<>();

    MethodPlace(Class<?> owner, Method method, boolean blocking) {
        this.blocking = blocking;
        this.owner = owner;
        this.method = method;
        OptionalInt own = Outcomes.declaredStatus(method);
        this.declaredStatus = own.isPresent() ? own : Outcomes.declaredStatus(owner);
        this.handler = AnnotatedMethods.isHandler(method, owner);
    }

    @Override
    public String name() {
        String type = owner.isAnonymousClass() ? ClassUtils.getShortName(owner) : owner.getSimpleName();
        return Text.dashed(type) + "-" + Text.dashed(method.getName());
    }

    @Override
    public String identity() {
        return owner.getName() + "." + method.getName() + Arrays.toString(method.getParameterTypes());
    }

    @Override
    public List<Scope.Variable> parameters() {
        String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
        return IntStream.range(0, Suspension.parameters(method).size())
                .mapToObj(i -> new Scope.Variable(
                        names == null ? null : names[i], method.getParameters()[i].getParameterizedType()))
                .toList();
    }

    @Override
    public String checkFallback(String fallback, Causes causes) {
        causes.requireTaken(fallbacks(fallback).taken());
        return fallback;
    }

    @Override
    public boolean canTimeOut() {
        return !blocking;
    }

    @Override
    public void requireOutcome(String watcher) {
        if (UNWATCHABLE.matcher(method.getReturnType().getName()).matches()) {
            throw new MisconfigurationException(
                    toString(),
                    watcher + " cannot see how a " + method.getReturnType().getSimpleName()
                            + " ends; return a CompletionStage, a Mono or a Flux, or annotate the method that does the work");
        }
    }

    @Override
    public Predicate<Class<?>> causesAnswered(String fallback) {
        return fallbacks(fallback)::takes;
    }

    Fallbacks fallbacks(String name) {
        return fallbacks.computeIfAbsent(name, key -> new Fallbacks(owner, method, name));
    }

    OptionalInt declaredStatus() {
        return declaredStatus;
    }

    boolean isHandler() {
        return handler;
    }

    @Override
    public String toString() {
        return describe(owner, method);
    }

    static String describe(Class<?> owner, Method method) {
        return owner.getName() + "." + method.getName() + "(" + Fallbacks.parameterList(method) + ")";
    }
}
