package dev.sluice.aop;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.annotation.MergedAnnotations;

/** The application's advisors for method security, which a fallback would bypass since it is called without a proxy. */
final class MethodSecurity {

    private static final String PACKAGE = "org.springframework.security.";

    private final Set<Advisor> advisors = new CopyOnWriteArraySet<>();

    static boolean isAdvisor(Advisor advisor) {
        return advisor.getClass().getName().startsWith(PACKAGE)
                || advisor.getAdvice().getClass().getName().startsWith(PACKAGE);
    }

    /** On the method itself. What its class asks has been checked for the guarded method already. */
    static boolean isDeclaredOn(Method method) {
        return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY).stream()
                .map(annotation -> annotation.getType().getName())
                .anyMatch(type -> type.startsWith(PACKAGE) || type.contains(".annotation.security."));
    }

    void note(List<Advisor> ofProxy) {
        ofProxy.stream().filter(MethodSecurity::isAdvisor).forEach(advisors::add);
    }

    List<Object> interceptorsFor(Method method, Class<?> type) {
        return advisors.stream()
                .filter(advisor -> advisor instanceof PointcutAdvisor some
                        && some.getPointcut().getMethodMatcher().matches(method, type))
                .<Object>map(Advisor::getAdvice)
                .toList();
    }
}
