package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.Settings;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;

/** Reports annotations and properties that would have no effect, by throwing {@link MisconfigurationException}. */
public final class AnnotationValidator {

    private static final String NO_BRIDGE =
            "routes are guarded by dev.sluice:sluice-gateway-bridge, in a reactive gateway; add that dependency";

    private final GuardedMethodPointcut pointcut;
    private final ConfigurableListableBeanFactory beans;
    private final BeanDefinitions defined;
    private final boolean hasGatewayBridge;

    public AnnotationValidator(SluiceAdvisor advisor, BeanDefinitions defined, boolean hasGatewayBridge) {
        this.pointcut = advisor.pointcut;
        this.defined = defined;
        this.beans = defined.factory();
        this.hasGatewayBridge = hasGatewayBridge;
    }

    public void run() {
        defined.types().forEach((name, type) -> {
            if (!defined.isReplaced(name)) {
                validate(name, GuardedMethodPointcut.userClass(type));
            }
        });
    }

    /** Returns the settings. Throws if they set {@code routes} while the gateway bridge is absent. */
    public Settings checked(Settings settings) {
        for (RuleCatalog catalog : List.of(settings.limits(), settings.breakers())) {
            for (RuleCatalog.Entry entry : catalog.entries()) {
                if (!hasGatewayBridge && entry.source().sets(Attribute.ROUTES)) {
                    throw entry.source().fault("routes", NO_BRIDGE);
                }
            }
        }
        return settings;
    }

    private void validate(String name, Class<?> type) {
        Method factory = beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
        if (factory != null && Declaration.existsOn(factory)) {
            String location = MethodEntryPoint.describe(factory.getDeclaringClass(), factory);
            require(
                    RouteBeanType.anyIncludes(type),
                    location,
                    "on a @Bean method the annotations are for routes, and this makes a " + type.getSimpleName()
                            + "; put them on that class or its methods");
            require(hasGatewayBridge || !RouteBeanType.GATEWAY.includes(type), location, NO_BRIDGE);
        }
        boolean guarded = !pointcut.of(type).isEmpty();
        if (Declaration.existsOn(type)) {
            boolean routes = RouteBeanType.GATEWAY.isOrMakes(type);
            require(hasGatewayBridge || !routes, type.getName(), NO_BRIDGE);
            require(
                    routes
                            || RouteBeanType.ROUTER.isOrMakes(type)
                            || pointcut.of(type).stream()
                                    .anyMatch(method -> GuardedMethodPointcut.isCovered(
                                            method, GuardedMethodPointcut.owner(method, type))),
                    type.getName(),
                    "its annotations cover no public method, handler or route bean; make the methods public, or annotate them");
        }
        Object bean = guarded ? beans.getSingleton(name) : null;
        require(
                bean == null || bean instanceof FactoryBean || AopUtils.isAopProxy(bean),
                type.getName(),
                "the bean " + name
                        + " was made before proxies could be, because a BeanPostProcessor needs it; inject it there with @Lazy");
    }

    private static void require(boolean condition, String location, String problem) {
        if (!condition) {
            throw new MisconfigurationException(location, problem);
        }
    }
}
