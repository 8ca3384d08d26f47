package dev.sluice.internal.entry.http;

import io.micrometer.context.ContextRegistry;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;

/** The current thread's security context. Safe to call without Spring Security. */
public final class SecurityContexts {

    public static final boolean PRESENT = ClassUtils.isPresent(
            "org.springframework.security.core.context.SecurityContextHolder", SecurityContexts.class.getClassLoader());

    private SecurityContexts() {}

    public static ContextRegistry addTo(ContextRegistry registry) {
        return PRESENT ? Holder.addTo(registry) : registry;
    }

    public static @Nullable Principal user() {
        return PRESENT ? Holder.user() : null;
    }

    private static final class Holder {

        static ContextRegistry addTo(ContextRegistry registry) {
            return registry.registerThreadLocalAccessor(
                    "security",
                    Holder::context,
                    SecurityContextHolder::setContext,
                    SecurityContextHolder::clearContext);
        }

        private static @Nullable SecurityContext context() {
            SecurityContext context = SecurityContextHolder.getContext();
            return context.getAuthentication() == null ? null : context;
        }

        static @Nullable Principal user() {
            Authentication who = SecurityContextHolder.getContext().getAuthentication();
            return who == null || !who.isAuthenticated() || who instanceof AnonymousAuthenticationToken ? null : who;
        }
    }
}
