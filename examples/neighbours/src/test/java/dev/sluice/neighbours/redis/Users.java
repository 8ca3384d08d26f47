package dev.sluice.neighbours.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import org.springframework.context.annotation.Bean;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import reactor.core.publisher.Mono;

/** Any name can sign in. Spring's in-memory store would rehash each password with bcrypt, which is slow. */
final class Users {

    static final String GUEST = "guest";

    @Bean
    UserDetailsService servletUsers() {
        return Users::named;
    }

    @Bean
    ReactiveUserDetailsService reactiveUsers() {
        return name -> Mono.just(named(name));
    }

    private static UserDetails named(String name) {
        return User.withUsername(name)
                .password("{noop}x")
                .roles(name.equals(GUEST) ? "GUEST" : "BUYER")
                .build();
    }

    /** The value of the header {@code Authorization}. */
    static String basic(String name) {
        return "Basic " + Base64.getEncoder().encodeToString((name + ":x").getBytes(UTF_8));
    }
}
