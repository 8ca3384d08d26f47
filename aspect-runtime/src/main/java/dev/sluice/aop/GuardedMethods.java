package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import dev.sluice.plan.Declaration;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Site;
import dev.sluice.settings.MisconfigurationException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;

/** Every guarded method. Those of all known beans are declared together, so that their names never depend on timing. */
public final class GuardedMethods {

    private final AnnotatedMethods annotated;
    private final Planner planner;
    private final List<Flow> flows;
    private final List<MethodRule> rules;
    private final Map<MethodClassKey, GuardedMethod> declared = new HashMap<>();
    private final Map<Class<?>, Map<Method, GuardedMethod>> called = new ConcurrentHashMap<>();

    /** @param flows in the order in which they are offered a method */
    public GuardedMethods(
            SluiceAdvisor advisor,
            Planner planner,
            List<Flow> flows,
            List<MethodRule> rules,
            ConfigurableListableBeanFactory beans) {
        this.annotated = advisor.annotated;
        this.planner = planner;
        this.flows = flows;
        this.rules = rules;
        for (String name : beans.getBeanDefinitionNames()) {
            Class<?> type = typeOf(name, beans);
            if (type != null) {
                annotated.of(type).forEach(method -> declare(method, type));
            }
        }
        advisor.ready = this;
    }

    GuardedMethod of(MethodInvocation invocation) {
        Class<?> type = requireNonNull(invocation.getThis()).getClass();
        Map<Method, GuardedMethod> methods = called.get(type);
        GuardedMethod method = methods == null ? null : methods.get(invocation.getMethod());
        if (method == null) {
            method = declare(AnnotatedMethods.implementation(invocation.getMethod(), type), type);
            called.computeIfAbsent(type, key -> new ConcurrentHashMap<>()).put(invocation.getMethod(), method);
        }
        return method;
    }

    private synchronized GuardedMethod declare(Method method, Class<?> type) {
        Class<?> owner = AnnotatedMethods.owner(method, type);
        return declared.computeIfAbsent(new MethodClassKey(method, owner), key -> {
            Suspension.objection(method).ifPresent(objection -> {
                throw new MisconfigurationException(MethodPlace.describe(owner, method), objection);
            });
            Flow flow = Flow.of(method, flows);
            MethodPlace place = new MethodPlace(owner, method, flow instanceof BlockingFlow);
            for (MethodRule rule : rules) {
                rule.objection(method, place.isHandler()).ifPresent(objection -> {
                    throw new MisconfigurationException(place.toString(), objection);
                });
            }
            Declaration ofClass = AnnotatedMethods.isCovered(method, owner)
                    ? Declaration.on(owner, owner.getName())
                    : Declaration.NONE;
            Site site = planner.addMethod(
                    place, Declaration.on(method, place.toString()).within(ofClass));
            return new GuardedMethod(site, place, flow);
        });
    }

    /** The bean's own class, behind any proxy, found without making the bean. */
    static @Nullable Class<?> typeOf(String name, ConfigurableListableBeanFactory beans) {
        BeanDefinition definition = beans.getMergedBeanDefinition(name);
        if (definition.isAbstract() || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return null;
        }
        return definition.getAttribute(AutoProxyUtils.ORIGINAL_TARGET_CLASS_ATTRIBUTE) instanceof Class<?> original
                ? original
                : beans.getType(name, false);
    }
}
