package dev.sluice.internal.entry.method;

import dev.sluice.internal.entry.context.CallThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;

/**
 * Positions Sluice among each proxy's advisors. An order value cannot: some method security comes last of all, and
 * Spring's retries put themselves first. Having no order, this post-processor runs after those that add advisors.
 */
public final class AdvisorPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor, SmartInitializingSingleton {

    private final SluiceAdvisor shared;
    private final ConfigurableListableBeanFactory beans;
    private final Supplier<CallThreads> threads;
    private final Map<String, Advisor> byBean = new ConcurrentHashMap<>();

    public AdvisorPostProcessor(
            SluiceAdvisor shared, ConfigurableListableBeanFactory beans, Supplier<CallThreads> threads) {
        this.shared = shared;
        this.beans = beans;
        this.threads = threads;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String name) {
        return postProcessAfterInitialization(bean, name);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (AopUtils.isAopProxy(bean) && bean instanceof Advised proxy && !proxy.isFrozen()) {
            List<Advisor> before = List.of(proxy.getAdvisors());
            shared.security.collectAdvisors(before);
            List<Advisor> after =
                    AsyncRequestInterceptor.addTo(before.contains(shared) ? arranged(proxy, name) : before, threads);
            if (!after.equals(before)) {
                before.forEach(proxy::removeAdvisor);
                after.forEach(proxy::addAdvisor);
            }
        }
        return bean;
    }

    /** Handles beans that were created before this post-processor was registered, because another one needed them. */
    @Override
    public void afterSingletonsInstantiated() {
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null) {
                postProcessAfterInitialization(bean, name);
            }
        }
    }

    /** Security goes outside, so that unauthorised users get no fallback. Retries go inside, so a call counts once. */
    private List<Advisor> arranged(Advised proxy, String name) {
        List<Advisor> all = List.of(proxy.getAdvisors());
        List<Advisor> outer = new ArrayList<>(all.subList(0, all.indexOf(shared)));
        List<Advisor> inner = new ArrayList<>(all.subList(all.indexOf(shared) + 1, all.size()));
        outer.addAll(take(inner, MethodSecurity::isAdvisor));
        inner.addAll(0, take(outer, AdvisorPostProcessor::isSpringsRetry));
        outer.add(ownAdvisor(proxy, name));
        outer.addAll(inner);
        return outer;
    }

    private Advisor ownAdvisor(Advised proxy, String name) {
        String bean = beans.containsBeanDefinition(name) ? name : GuardedMethodRegistry.UNNAMED;
        GuardedMethodRegistry methods = shared.registry;
        if (methods != null && proxy.getTargetClass() != null) {
            methods.declare(bean, proxy.getTargetClass());
        }
        return byBean.computeIfAbsent(
                bean, key -> new DefaultPointcutAdvisor(shared.pointcut, new GuardInterceptor(shared, bean)));
    }

    private static boolean isSpringsRetry(Advisor advisor) {
        return advisor.getAdvice().getClass().getName().startsWith("org.springframework.resilience.annotation.Retry");
    }

    private static List<Advisor> take(List<Advisor> advisors, Predicate<Advisor> wanted) {
        List<Advisor> taken = advisors.stream().filter(wanted).toList();
        advisors.removeAll(taken);
        return taken;
    }
}
