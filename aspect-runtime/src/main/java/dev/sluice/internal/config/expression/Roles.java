package dev.sluice.internal.config.expression;

import java.security.Principal;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.security.access.hierarchicalroles.NullRoleHierarchy;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Tests a user's roles as Spring Security's own {@code hasRole} does, with the application's prefix and hierarchy. */
final class Roles {

    static final boolean SECURITY_PRESENT =
            ClassUtils.isPresent("org.springframework.security.core.Authentication", Roles.class.getClassLoader());

    private static final String DEFAULTS = "org.springframework.security.config.core.GrantedAuthorityDefaults";

    /** Looked up at the first call, since the beans may not exist yet when expressions are compiled. */
    private final Supplier<BiPredicate<Principal, String>> test;

    Roles(BeanFactory beans) {
        this.test = SingletonSupplier.of(() -> SECURITY_PRESENT ? WithSecurity.test(beans) : (user, role) -> false);
    }

    boolean has(@Nullable Principal user, String role) {
        return user != null && test.get().test(user, role);
    }

    /** A separate class, so that it is loaded only if Spring Security is present. */
    private static final class WithSecurity {

        static BiPredicate<Principal, String> test(BeanFactory beans) {
            RoleHierarchy hierarchy = beans.getBeanProvider(RoleHierarchy.class).getIfUnique(NullRoleHierarchy::new);
            String prefix = prefix(beans);
            return (user, role) -> user instanceof Authentication authentication
                    && AuthorityUtils.authorityListToSet(
                                    hierarchy.getReachableGrantedAuthorities(authentication.getAuthorities()))
                            .contains(role.startsWith(prefix) ? role : prefix + role);
        }

        private static String prefix(BeanFactory beans) {
            ClassLoader loader = Roles.class.getClassLoader();
            Object defaults = ClassUtils.isPresent(DEFAULTS, loader)
                    ? beans.getBeanProvider(ClassUtils.resolveClassName(DEFAULTS, loader))
                            .getIfUnique()
                    : null;
            return defaults == null
                    ? "ROLE_"
                    : Objects.toString(new DirectFieldAccessor(defaults).getPropertyValue("rolePrefix"), "");
        }
    }
}
