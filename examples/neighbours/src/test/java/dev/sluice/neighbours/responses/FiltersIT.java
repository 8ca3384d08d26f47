package dev.sluice.neighbours.responses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import jakarta.servlet.Filter;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A limited bean that a servlet filter calls knows the request, and its refusal is the usual one. */
class FiltersIT {

    static class Gate {
        @RateLimited(rate = "1/1h", key = "header['X-User']")
        public void byHeader() {}

        @RateLimited(rate = "1/1h", key = "user")
        public void byUser() {}
    }

    @RestController
    static class Filters {
        @GetMapping("/**")
        public String hello() {
            return "hello";
        }

        @Bean
        FilterRegistrationBean<Filter> first(Gate gate) {
            return calling(gate::byHeader, "/first", Ordered.HIGHEST_PRECEDENCE);
        }

        @Bean
        FilterRegistrationBean<Filter> last(Gate gate) {
            return calling(gate::byUser, "/last", Ordered.LOWEST_PRECEDENCE);
        }

        @Bean
        UserDetailsService users() {
            return name ->
                    User.withUsername(name).password("{noop}x").roles("USER").build();
        }

        private static FilterRegistrationBean<Filter> calling(Runnable gate, String path, int order) {
            FilterRegistrationBean<Filter> filter = new FilterRegistrationBean<>((request, response, chain) -> {
                gate.run();
                chain.doFilter(request, response);
            });
            filter.addUrlPatterns(path);
            filter.setName(path);
            filter.setOrder(order);
            return filter;
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#servlet")
    void beforeSecurityAndAfterIt(Server server) {
        try (App app =
                App.on(server, Gate.class, Filters.class).with(Library.SECURITY).start()) {
            for (String path : List.of("/first", "/last")) {
                assertThat(app.get(path, as("ann")).statusCode()).isEqualTo(200);
                assertThat(app.get(path, as("bob")).statusCode()).isEqualTo(200);

                HttpResponse<String> refusal = app.get(path, as("ann"));
                assertThat(refusal.statusCode()).isEqualTo(429);
                assertThat(refusal.headers().firstValueAsLong("Retry-After").orElseThrow())
                        .isPositive();
                assertThat(refusal.body()).contains("violated-policies");
            }
        }
    }

    private static String[] as(String user) {
        return new String[] {
            "X-User",
            user,
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString((user + ":x").getBytes(UTF_8))
        };
    }
}
