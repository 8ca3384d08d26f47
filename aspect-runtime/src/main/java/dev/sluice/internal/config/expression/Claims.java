package dev.sluice.internal.config.expression;

import java.lang.reflect.Method;
import java.security.Principal;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Reads the claims of a JWT, an opaque token or an OIDC user. By reflection, since each is in another optional jar. */
final class Claims {

    private static final ClassValue<Optional<Method>> GETTERS = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Stream.of("getTokenAttributes", "getClaims", "getAttributes")
                    .flatMap(name -> Stream.ofNullable(ClassUtils.getMethodIfAvailable(type, name, new Class<?>[0])))
                    .filter(getter -> Map.class.isAssignableFrom(getter.getReturnType()) && getter.trySetAccessible())
                    .findFirst();
        }
    };

    private Claims() {}

    static @Nullable Object of(@Nullable Principal user, String name) {
        return Roles.SECURITY_PRESENT && user != null ? WithSecurity.claim(user, name) : null;
    }

    private static @Nullable Object in(@Nullable Object holder, String name) {
        Method getter = holder == null ? null : GETTERS.get(holder.getClass()).orElse(null);
        return getter != null && ReflectionUtils.invokeMethod(getter, holder) instanceof Map<?, ?> claims
                ? claims.get(name)
                : null;
    }

    /** A separate class, so that it is loaded only if Spring Security is present. */
    private static final class WithSecurity {

        /** An application's own converter may keep the token as the credentials, beside a principal of its own. */
        static @Nullable Object claim(Principal user, String name) {
            Object claim = in(user, name);
            if (claim == null && user instanceof Authentication authentication) {
                claim = in(authentication.getPrincipal(), name);
                return claim != null ? claim : in(authentication.getCredentials(), name);
            }
            return claim;
        }
    }
}
