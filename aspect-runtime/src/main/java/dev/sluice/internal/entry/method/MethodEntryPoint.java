package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.FallbackCauses;
import dev.sluice.internal.config.plan.RuleNaming;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.entry.http.Outcomes;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.util.ClassUtils;

/** A guarded method of one bean class, with its generated name and its fallbacks. */
class MethodEntryPoint implements EntryPoint {

    /** Return types whose work continues after the method returns, where Sluice cannot see how it ends. */
    private static final Pattern UNWATCHABLE = Pattern.compile(
            "java\\.util\\.concurrent\\.(Callable|Future|Flow\\$Publisher)"
                    + "|kotlinx\\.coroutines\\.(flow\\.Flow|Deferred)|(reactor|io\\.reactivex|io\\.smallrye\\.mutiny|rx)\\..*"
                    + "|org\\.springframework\\..*\\.(ListenableFuture|DeferredResult|WebAsyncTask|\\w+Emitter|StreamingResponseBody)");

    private final Class<?> owner;
    private final String bean;
    private final boolean blocking;
    private final boolean mayReturnStage;
    private final boolean seesRequests;
    private final boolean wovenSecurity;
    private final Method method;
    private final OptionalInt declaredStatus;
    private final boolean handler;
    private final Map<String, FallbackMethods> fallbacks = new ConcurrentHashMap<>();

    /** @param bean the bean's name if other beans may have the same class, and otherwise empty */
    MethodEntryPoint(
            Class<?> owner, String bean, Method method, boolean blocking, boolean seesRequests, boolean wovenSecurity) {
        this.wovenSecurity = wovenSecurity;
        this.seesRequests = seesRequests;
        this.bean = bean;
        this.blocking = blocking;
        this.mayReturnStage = method.getReturnType() == Object.class
                || CompletionStage.class.isAssignableFrom(method.getReturnType());
        this.owner = owner;
        this.method = method;
        OptionalInt own = Outcomes.declaredStatus(method);
        this.declaredStatus = own.isPresent() ? own : Outcomes.declaredStatus(owner);
        this.handler = GuardedMethodPointcut.isHandler(method, owner);
    }

    @Override
    public String name() {
        Class<?> named = namingClass();
        String type = named.isAnonymousClass() ? ClassUtils.getShortName(named) : named.getSimpleName();
        String name = TextParser.dashed(type) + "-" + TextParser.dashed(method.getName());
        // Add the suffix even without a clash: the other bean may be created later, or only on other instances.
        return bean.isEmpty() ? name : RuleNaming.suffixed(name, this);
    }

    @Override
    public boolean hasBridgeMethod() {
        return owner.isInterface()
                && Stream.of(owner.getMethods())
                        .filter(Method::isBridge)
                        .map(BridgeMethodResolver::findBridgedMethod)
                        .anyMatch(method::equals);
    }

    @Override
    public String identity() {
        return owner.getName() + "." + method.getName() + Arrays.toString(method.getParameterTypes()) + bean;
    }

    /** An interface bean, such as a Feign client, names an inherited method after the interface that annotates it. */
    private Class<?> namingClass() {
        boolean annotatedAbove = Declaration.existsOn(method) || Declaration.existsOn(method.getDeclaringClass());
        return owner.isInterface() && annotatedAbove ? method.getDeclaringClass() : owner;
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
        return IntStream.range(0, SuspendFunctions.parameters(method).size())
                .mapToObj(i -> new ExpressionScope.Variable(
                        names == null ? null : names[i], method.getParameters()[i].getParameterizedType()))
                .toList();
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        causes.checkHandledTypes(fallbacks(fallback).causeTypes());
        if (wovenSecurity) {
            fallbacks(fallback).methods().forEach(each -> MethodSecurity.requireRepeated(owner, method, each));
        }
        return fallback;
    }

    @Override
    public boolean seesRequests() {
        return seesRequests;
    }

    @Override
    public boolean sendsResponses() {
        return handler;
    }

    @Override
    public boolean canTimeOut() {
        return !blocking;
    }

    @Override
    public void requireOutcome(String watcher) {
        // A handler is exempt: the HTTP response shows how its call ends, whatever type it returns.
        if (blocking
                && !handler
                && UNWATCHABLE.matcher(method.getReturnType().getName()).matches()) {
            throw new MisconfigurationException(
                    toString(),
                    watcher + " cannot see how a " + method.getReturnType().getSimpleName()
                            + " ends; return a CompletionStage, a Mono or a Flux, or annotate the method that does the work."
                            + " RxJava 3 and Mutiny need io.projectreactor:reactor-core");
        }
    }

    @Override
    public Predicate<Class<?>> handledByFallback(String fallback) {
        return fallbacks(fallback)::takes;
    }

    FallbackMethods fallbacks(String name) {
        return fallbacks.computeIfAbsent(name, key -> new FallbackMethods(owner, method, name));
    }

    Method method() {
        return method;
    }

    OptionalInt declaredStatus() {
        return declaredStatus;
    }

    boolean mayReturnStage() {
        return mayReturnStage;
    }

    boolean isHandler() {
        return handler;
    }

    @Override
    public String toString() {
        return describe(owner, method);
    }

    static String describe(Class<?> owner, Method method) {
        return owner.getName() + "." + method.getName() + "(" + FallbackMethods.parameterList(method) + ")";
    }
}
