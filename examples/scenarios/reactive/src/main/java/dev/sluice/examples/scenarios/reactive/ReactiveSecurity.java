package dev.sluice.examples.scenarios.reactive;

import dev.sluice.examples.scenarios.Users;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.web.server.SecurityWebFilterChain;
import reactor.core.publisher.Mono;

/** Callers may sign in, and need not. */
@Configuration(proxyBeanMethods = false)
class ReactiveSecurity {

    @Bean
    SecurityWebFilterChain optionalSignIn(ServerHttpSecurity http) {
        return http.csrf(csrf -> csrf.disable())
                .httpBasic(Customizer.withDefaults())
                .build();
    }

    @Bean
    ReactiveUserDetailsService users() {
        return name -> Mono.just(Users.named(name));
    }
}
