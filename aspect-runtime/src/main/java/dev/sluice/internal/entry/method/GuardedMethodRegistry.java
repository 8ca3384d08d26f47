package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.MisconfigurationException;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Registers guarded methods with the planner. All known beans are registered together in the constructor, so generated
 * names never depend on timing. Other beans are added later, from any thread, under this object's lock.
 */
public final class GuardedMethodRegistry {

    /** The bean name used for an object that has no bean definition. */
    static final String UNNAMED = "";

    private record Key(String bean, Class<?> owner, Method method) {}

    private final GuardedMethodPointcut pointcut;
    private final Planner planner;
    private final List<CallRunner> runners;
    private final List<MethodRestriction> restrictions;
    private final boolean wovenSecurity;
    private final Map<Class<?>, Set<String>> beansByOwner = new HashMap<>();
    private final Map<Key, MethodEntryPoint> entryPoints = new HashMap<>();
    private final Map<EntryPoint, GuardHolder> holders = new HashMap<>();

    /** The declared types of lazy and scoped beans, whose actual classes are known only once they are created. */
    private final Map<String, Class<?>> deferred = new HashMap<>();

    /** @param runners in order of priority: the first that handles a method runs it */
    public GuardedMethodRegistry(
            SluiceAdvisor advisor,
            Planner planner,
            List<CallRunner> runners,
            List<MethodRestriction> restrictions,
            BeanDefinitions beans) {
        this.pointcut = advisor.pointcut;
        this.planner = planner;
        this.runners = runners;
        this.restrictions = restrictions;
        this.wovenSecurity = MethodSecurity.isWoven(beans.factory());
        Map<String, Class<?>> types = beans.types();
        types.forEach((bean, type) -> keys(bean, type).forEach(this::noteOwner));
        types.forEach((bean, type) -> declare(keys(bean, type), beans.isReplaced(bean)));
        types.keySet().stream().filter(beans::isDeferred).forEach(bean -> deferred.put(bean, types.get(bean)));
        advisor.registry = this;
    }

    /** Registers a bean whose class was unknown at start-up. If it is misconfigured, this throws and the plan stays. */
    synchronized void declare(String bean, Class<?> type) {
        declare(keys(bean, type), false);
    }

    synchronized GuardedMethod of(String bean, Class<?> type, Method called, GuardInterceptor interceptor) {
        Key key = key(bean, type, GuardedMethodPointcut.implementation(called, type));
        declare(List.of(key), false);
        MethodEntryPoint entryPoint = requireNonNull(entryPoints.get(key));
        return new GuardedMethod(
                requireNonNull(holders.get(entryPoint)), entryPoint, CallRunner.of(key.method, runners), interceptor);
    }

    private List<Key> keys(String bean, Class<?> type) {
        return pointcut.of(type).stream().map(method -> key(bean, type, method)).toList();
    }

    private static Key key(String bean, Class<?> type, Method method) {
        return new Key(bean, GuardedMethodPointcut.owner(method, type), method);
    }

    private Set<String> noteOwner(Key key) {
        Set<String> beans = beansByOwner.computeIfAbsent(key.owner, owner -> new TreeSet<>());
        beans.add(key.bean);
        return beans;
    }

    /** @param replaced whether a mock replaces the bean. Its limits are still declared, as other beans may use them. */
    private void declare(Collection<Key> keys, boolean replaced) {
        Map<Key, MethodEntryPoint> added = new HashMap<>();
        Map<EntryPoint, Declaration> declarations = new LinkedHashMap<>();
        for (Key key : keys) {
            if (!entryPoints.containsKey(key)) {
                MethodEntryPoint entryPoint = entryPoint(key);
                added.put(key, entryPoint);
                declarations.put(
                        replaced ? new MockedEntryPoint(entryPoint) : entryPoint, declaration(key, entryPoint));
            }
        }
        if (!added.isEmpty()) {
            holders.putAll(planner.addEntryPoints(declarations));
            entryPoints.putAll(added);
        }
    }

    private MethodEntryPoint entryPoint(Key key) {
        String qualifier = noteOwner(key).size() > 1 || mayShareOwner(key) ? key.bean : "";
        SuspendFunctions.violation(key.method).ifPresent(violation -> {
            throw new MisconfigurationException(MethodEntryPoint.describe(key.owner, key.method), violation);
        });
        boolean blocking = CallRunner.of(key.method, runners) instanceof BlockingCallRunner;
        boolean seesRequests =
                restrictions.stream().noneMatch(restriction -> restriction.hidesRequestsFrom(key.method));
        MethodEntryPoint entryPoint =
                new MethodEntryPoint(key.owner, qualifier, key.method, blocking, seesRequests, wovenSecurity);
        for (MethodRestriction restriction : restrictions) {
            restriction.violation(key.method, entryPoint.isHandler()).ifPresent(violation -> {
                throw new MisconfigurationException(entryPoint.toString(), violation);
            });
        }
        return entryPoint;
    }

    /** Whether another lazy or scoped bean could turn out to have the same class as this key's bean. */
    private boolean mayShareOwner(Key key) {
        return deferred.containsKey(key.bean)
                && deferred.entrySet().stream()
                        .anyMatch(other -> !other.getKey().equals(key.bean)
                                && other.getValue().isAssignableFrom(key.owner));
    }

    private static Declaration declaration(Key key, MethodEntryPoint entryPoint) {
        Declaration ofClass = GuardedMethodPointcut.isCovered(key.method, key.owner)
                ? Declaration.on(key.owner, key.owner.getName())
                : Declaration.NONE;
        return Declaration.on(key.method, entryPoint.toString()).within(ofClass);
    }
}
