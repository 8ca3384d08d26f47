package dev.sluice.internal.entry.http.servlet;

import org.springframework.context.ApplicationListener;
import org.springframework.security.authentication.event.AbstractAuthenticationEvent;
import org.springframework.security.authentication.event.AbstractAuthenticationFailureEvent;
import org.springframework.security.authentication.event.AuthenticationSuccessEvent;
import org.springframework.security.authentication.event.InteractiveAuthenticationSuccessEvent;

/** Notes whom a request signs in. A form login never gets past Spring Security's filters, so only its events tell. */
public final class SignInListener implements ApplicationListener<AbstractAuthenticationEvent> {

    @Override
    public void onApplicationEvent(AbstractAuthenticationEvent event) {
        ServletResponseTracker tracker = ServletFilters.currentTracker();
        if (tracker == null || !tracker.awaitsSignIn()) {
            return;
        }
        if (event instanceof AuthenticationSuccessEvent || event instanceof InteractiveAuthenticationSuccessEvent) {
            tracker.setUser(event.getAuthentication());
        } else if (event instanceof AbstractAuthenticationFailureEvent) {
            tracker.setUser(null);
        }
    }
}
