package dev.sluice.neighbours.paths;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.context.WebSessionServerSecurityContextRepository;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Form login and HTTP Basic, guarded by properties alone. Each test is a client at another address. */
class SignInIT {

    enum Stack {
        MVC,
        MVC_ON_REDIS,
        WEBFLUX,
        GATEWAY_ON_REDIS
    }

    private static final int PARALLEL = 20;
    private static final Duration MAX_WAIT = Duration.ofSeconds(8);
    private static final String FROM = "X-Forwarded-For";
    private static final String AUTHORIZATION = "Authorization";
    private static final String RIGHT = "secret";
    private static final String HELD = "a-guess-that-waits-for-the-test";
    private static final String WELCOME = "302 /";
    private static final String WRONG = "302 /login?error";

    private static final RedisServer redis = RedisServer.start();
    private static final Map<Stack, App> apps = new EnumMap<>(Stack.class);
    private static final AtomicInteger clients = new AtomicInteger();

    private final String address = "203.0.113." + clients.incrementAndGet();

    @RestController
    static class Pages {
        private final AtomicInteger arrived = new AtomicInteger();
        private final CompletableFuture<String> all = new CompletableFuture<>();

        @GetMapping("/api/page")
        String page() {
            return "ok";
        }

        /** Answers none of the parallel requests until all of them are in progress. */
        @GetMapping("${slow-path:/api/slow}")
        CompletableFuture<String> slow() {
            if (arrived.incrementAndGet() == PARALLEL) {
                all.complete("ok");
            }
            return all.copy();
        }
    }

    /** Takes a while over each password, as a real hash does, so that parallel sign-ins overlap. */
    static class SlowPasswords implements PasswordEncoder {
        final CompletableFuture<Void> holding = new CompletableFuture<>();
        final CompletableFuture<Void> released = new CompletableFuture<>();

        @Override
        public String encode(CharSequence password) {
            return password.toString();
        }

        @Override
        public boolean matches(CharSequence password, String encoded) {
            if (HELD.contentEquals(password)) {
                holding.complete(null);
                released.orTimeout(10, SECONDS).join();
            }
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
            return encoded.contentEquals(password);
        }
    }

    static class Servlet {
        @Bean
        UserDetailsService users() {
            return SignInIT::user;
        }

        @Bean
        SecurityFilterChain security(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable())
                    .formLogin(withDefaults())
                    .httpBasic(withDefaults())
                    .authorizeHttpRequests(requests -> requests.requestMatchers(
                                    request -> request.getRequestURI().equals("/api/admin"))
                            .hasRole("ADMIN")
                            .anyRequest()
                            .authenticated())
                    .build();
        }
    }

    static class Reactive {
        @Bean
        ReactiveUserDetailsService users() {
            return name -> Mono.just(user(name));
        }

        @Bean
        SecurityWebFilterChain security(ServerHttpSecurity http, Environment environment) {
            if (environment.containsProperty("basic-in-session")) {
                http.securityContextRepository(new WebSessionServerSecurityContextRepository());
            }
            return http.csrf(csrf -> csrf.disable())
                    .formLogin(withDefaults())
                    .httpBasic(withDefaults())
                    .authorizeExchange(exchanges -> exchanges
                            .pathMatchers("/api/admin")
                            .hasRole("ADMIN")
                            .anyExchange()
                            .authenticated())
                    .build();
        }
    }

    private static UserDetails user(String name) {
        return User.withUsername(name).password(RIGHT).roles("BUYER").build();
    }

    @BeforeAll
    static void start() {
        apps.put(Stack.MVC, guarded(Server.TOMCAT, Servlet.class).start());
        apps.put(
                Stack.MVC_ON_REDIS,
                guarded(Server.TOMCAT, Servlet.class).with(redis).start());
        apps.put(Stack.WEBFLUX, guarded(Server.NETTY, Reactive.class).start());
        apps.put(
                Stack.GATEWAY_ON_REDIS,
                guarded(Server.NETTY, Reactive.class)
                        .with(redis)
                        .with(Library.GATEWAY)
                        .properties(
                                "basic-in-session=true",
                                // The controller stands in for an upstream.
                                "slow-path=/upstream/slow",
                                App.GATEWAY + ".routes[0].id=slow",
                                App.GATEWAY + ".routes[0].uri=forward:/upstream/slow",
                                App.GATEWAY + ".routes[0].predicates[0]=Path=/api/slow")
                        .start());
    }

    private static App.Builder guarded(Server server, Class<?> security) {
        return App.on(server, Pages.class, SlowPasswords.class, security)
                .with(Library.SECURITY)
                .properties(
                        "sluice.http.trusted-proxies=127.0.0.1",
                        "sluice.limits.form.rate=5/15m",
                        "sluice.limits.form.key=ip",
                        "sluice.limits.form.paths=/login",
                        "sluice.limits.form.methods=POST",
                        "sluice.limits.form.refund-if=user != null",
                        "sluice.limits.form.block-for=1h",
                        "sluice.limits.basic.rate=5/15m",
                        "sluice.limits.basic.key=ip",
                        "sluice.limits.basic.paths=/api/**",
                        "sluice.limits.basic.refund-if=user != null",
                        "sluice.limits.basic.max-wait=" + MAX_WAIT.toSeconds() + "s");
    }

    @AfterAll
    static void stop() {
        apps.values().forEach(App::close);
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void rightFormLoginsAreRefundedAndFiveWrongOnesBlock(Stack stack) {
        App app = apps.get(stack);
        assertThat(logIns(app, 7, RIGHT)).containsOnly(WELCOME);
        assertThat(logIns(app, 4, "guess")).containsOnly(WRONG);
        assertThat(logIns(app, 2, RIGHT)).containsOnly(WELCOME);
        assertThat(logIns(app, 1, "guess")).containsOnly(WRONG);

        HttpResponse<String> blocked = logIn(app, "ann", RIGHT);
        assertThat(blocked.statusCode()).isEqualTo(429);
        assertThat(blocked.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(3590L, 3600L);
        assertThat(app.statuses(1, "/login", FROM, address, "Accept", "text/html"))
                .containsExactly(200);
    }

    @ParameterizedTest
    @EnumSource
    void aSessionOfOnesOwnRefundsNoGuess(Stack stack) {
        App app = apps.get(stack);
        // Spring Security 5 signs a session out at a wrong password, so each guess has its own.
        List<String> sessions =
                Stream.generate(() -> sessionOf(app, "mallory")).limit(12).toList();
        assertThat(app.statuses(6, "/api/page", FROM, address, "Cookie", sessions.get(0)))
                .containsOnly(200);
        assertThat(sessions.subList(0, 6))
                .flatExtracting(session -> logIns(app, 1, "guess", "Cookie", session))
                .containsExactly(WRONG, WRONG, WRONG, WRONG, WRONG, "429 ");
        assertThat(sessions.subList(6, 12))
                .flatExtracting(session -> app.statuses(
                        1, "/api/page", FROM, address, "Cookie", session, AUTHORIZATION, basic("ann", "guess")))
                .containsExactly(401, 401, 401, 401, 401, 429);
    }

    @ParameterizedTest
    @EnumSource
    void norDoesOnesOwnPasswordSentAlongWithTheForm(Stack stack) {
        assertThat(logIns(apps.get(stack), 6, "guess", AUTHORIZATION, basic("mallory", RIGHT)))
                .containsExactly(WRONG, WRONG, WRONG, WRONG, WRONG, "429 ");
    }

    @ParameterizedTest
    @EnumSource
    void norDoesSigningInOnTheSameSessionMeanwhile(Stack stack) {
        App app = apps.get(stack);
        SlowPasswords passwords = app.bean(SlowPasswords.class);
        String session = sessionOf(app, "mallory");
        CompletableFuture<HttpResponse<String>> guess = app.send(form(app, "ann", HELD, "Cookie", session));
        passwords.holding.orTimeout(10, SECONDS).join();
        assertThat(logIns(app, 1, RIGHT, "Cookie", session)).containsExactly(WELCOME);
        passwords.released.complete(null);
        assertThat(guess.join().statusCode()).isEqualTo(302);
        assertThat(logIns(app, 5, "guess")).containsExactly(WRONG, WRONG, WRONG, WRONG, "429 ");
    }

    @ParameterizedTest
    @EnumSource
    void aUserWithASessionCanSignInAgain(Stack stack) {
        App app = apps.get(stack);
        for (int i = 0; i < 6; i++) {
            assertThat(logIns(app, 1, RIGHT, "Cookie", sessionOf(app, "ann"))).containsOnly(WELCOME);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGoodClientsParallelRequestsAllPass(Stack stack) {
        assertThat(inParallel(apps.get(stack), "/api/slow", RIGHT)).containsOnly(200);
    }

    @ParameterizedTest
    @EnumSource
    void aRightPasswordIsRefundedWhateverTheStatus(Stack stack) {
        App app = apps.get(stack);
        String[] headers = {FROM, address, AUTHORIZATION, basic("ann", RIGHT)};
        assertThat(app.statuses(6, "/api/admin", headers)).containsOnly(403);
        assertThat(app.statuses(6, "/api/unknown", headers)).containsOnly(404);
    }

    @ParameterizedTest
    @EnumSource
    void ofParallelGuessesFiveAreTriedAndNoneWaitsInVain(Stack stack) {
        App app = apps.get(stack);
        long start = System.nanoTime();
        List<Integer> statuses = inParallel(app, "/api/page", "guess");
        assertThat(statuses)
                .containsOnly(401, 429)
                .filteredOn(status -> status == 401)
                .hasSize(5);
        assertThat(inParallel(app, "/api/page", RIGHT)).containsOnly(429);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(MAX_WAIT.dividedBy(2));
    }

    @ParameterizedTest
    @EnumSource
    void aGuessDressedAsAPreflightIsCounted(Stack stack) {
        App app = apps.get(stack);
        HttpRequest.Builder guess = app.request("/api/page", FROM, address, AUTHORIZATION, basic("ann", "guess"))
                .headers("Origin", ResourceServers.ORIGIN, "Access-Control-Request-Method", "GET")
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody());
        assertThat(Stream.generate(() -> app.send(guess).join().statusCode()).limit(6))
                .containsExactly(401, 401, 401, 401, 401, 429);
    }

    private HttpResponse<String> logIn(App app, String name, String password, String... headers) {
        return app.send(form(app, name, password, headers)).join();
    }

    private HttpRequest.Builder form(App app, String name, String password, String... headers) {
        return app.request("/login", headers)
                .headers(FROM, address, "Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString("username=" + name + "&password=" + password));
    }

    /** Ann's attempts, as each one's status and the path that it redirects to. */
    private List<String> logIns(App app, int attempts, String password, String... headers) {
        return Stream.generate(() -> logIn(app, "ann", password, headers))
                .limit(attempts)
                .map(response -> response.statusCode() + " "
                        + response.headers().firstValue("Location").orElse("").replaceAll("http://[^/]*|;[^?]*", ""))
                .toList();
    }

    private String sessionOf(App app, String name) {
        return logIn(app, name, RIGHT)
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", 2)[0];
    }

    private List<Integer> inParallel(App app, String path, String password) {
        List<CompletableFuture<HttpResponse<String>>> responses = IntStream.range(0, PARALLEL)
                .mapToObj(i -> app.send(app.request(path, FROM, address, AUTHORIZATION, basic("ann", password))))
                .toList();
        return responses.stream().map(response -> response.join().statusCode()).toList();
    }

    private static String basic(String name, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8));
    }
}
