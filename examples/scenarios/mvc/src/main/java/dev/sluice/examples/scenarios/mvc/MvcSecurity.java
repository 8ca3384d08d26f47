package dev.sluice.examples.scenarios.mvc;

import dev.sluice.examples.scenarios.Users;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;

/** Callers may sign in, and need not. */
@Configuration(proxyBeanMethods = false)
class MvcSecurity {

    @Bean
    SecurityFilterChain optionalSignIn(HttpSecurity http) throws Exception {
        return http.csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .build();
    }

    @Bean
    UserDetailsService users() {
        return Users::named;
    }
}
