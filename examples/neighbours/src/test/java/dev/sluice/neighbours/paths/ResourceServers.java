package dev.sluice.neighbours.paths;

import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.security.access.hierarchicalroles.RoleHierarchy;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.core.GrantedAuthorityDefaults;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.UrlBasedCorsConfigurationSource;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.servlet.config.annotation.CorsRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import reactor.core.publisher.Mono;

/** Security for both stacks: a path that ends in "/private" needs a token. Each way to set up CORS has its own path. */
final class ResourceServers {

    static final String ORIGIN = "https://shop.example";

    private ResourceServers() {}

    private static CorsConfiguration cors() {
        var cors = new CorsConfiguration();
        cors.setAllowedOrigins(List.of(ORIGIN));
        cors.setAllowedMethods(List.of("GET"));
        cors.setExposedHeaders(List.of("X-Own"));
        cors.setAllowCredentials(true);
        return cors;
    }

    /** A prefix of the application's own, and a hierarchy in which an owner is an administrator. */
    static class Roles {

        @Bean
        static GrantedAuthorityDefaults prefix() {
            return new GrantedAuthorityDefaults(Tokens.ROLE_PREFIX);
        }

        @Bean
        RoleHierarchy hierarchy() {
            return held -> AuthorityUtils.authorityListToSet(held).contains(Tokens.ROLE_PREFIX + "OWNER")
                    ? AuthorityUtils.createAuthorityList(Tokens.ROLE_PREFIX + "OWNER", Tokens.ROLE_PREFIX + "ADMIN")
                    : held;
        }
    }

    static class Servlet extends Roles implements WebMvcConfigurer {

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            AuthenticationManager tokens = Tokens.checker();
            return http.csrf(csrf -> csrf.disable())
                    .cors(cors -> cors.configurationSource(corsOn("/cors-security/**")))
                    .oauth2ResourceServer(server -> server.authenticationManagerResolver(request -> tokens))
                    .authorizeHttpRequests(requests -> requests.requestMatchers(
                                    request -> request.getRequestURI().endsWith("/private"))
                            .authenticated()
                            .anyRequest()
                            .permitAll())
                    .build();
        }

        @Bean
        CorsFilter ownCors() {
            return new CorsFilter(corsOn("/cors-filter/**"));
        }

        @Override
        public void addCorsMappings(CorsRegistry registry) {
            registry.addMapping("/cors-global/**").combine(cors());
        }

        private static UrlBasedCorsConfigurationSource corsOn(String pattern) {
            var source = new UrlBasedCorsConfigurationSource();
            source.registerCorsConfiguration(pattern, cors());
            return source;
        }
    }

    static class Reactive extends Roles implements WebFluxConfigurer {

        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http) {
            AuthenticationManager tokens = Tokens.checker();
            return http.csrf(csrf -> csrf.disable())
                    .cors(cors -> cors.configurationSource(corsOn("/cors-security/**")))
                    .oauth2ResourceServer(server -> server.authenticationManagerResolver(
                            exchange -> Mono.just(attempt -> Mono.fromCallable(() -> tokens.authenticate(attempt)))))
                    .authorizeExchange(exchanges -> exchanges
                            .pathMatchers("/*/private")
                            .authenticated()
                            .anyExchange()
                            .permitAll())
                    .build();
        }

        @Bean
        CorsWebFilter ownCors() {
            return new CorsWebFilter(corsOn("/cors-filter/**"));
        }

        @Override
        public void addCorsMappings(org.springframework.web.reactive.config.CorsRegistry registry) {
            registry.addMapping("/cors-global/**").combine(cors());
        }

        private static org.springframework.web.cors.reactive.CorsConfigurationSource corsOn(String pattern) {
            var source = new org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource();
            source.registerCorsConfiguration(pattern, cors());
            return source;
        }
    }
}
