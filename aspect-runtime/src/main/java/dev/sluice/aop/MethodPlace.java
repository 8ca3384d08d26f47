package dev.sluice.aop;

import dev.sluice.expression.Scope;
import dev.sluice.http.Outcomes;
import dev.sluice.plan.Place;
import dev.sluice.settings.Text;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.util.ClassUtils;

/** A method, as one class has it. */
final class MethodPlace implements Place {

    private final Class<?> owner;
    private final Method method;
    private final OptionalInt declaredStatus;
    private final boolean handler;
    private final Map<String, Fallbacks> fallbacks = new ConcurrentHashMap<>();

    MethodPlace(Class<?> owner, Method method) {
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
        return IntStream.range(0, method.getParameterCount())
                .mapToObj(i -> new Scope.Variable(names == null ? null : names[i], method.getParameterTypes()[i]))
                .toList();
    }

    @Override
    public String checkFallback(String fallback) {
        fallbacks(fallback);
        return fallback;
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
        return owner.getName() + "." + method.getName() + "(" + Fallbacks.parameterList(method) + ")";
    }
}
