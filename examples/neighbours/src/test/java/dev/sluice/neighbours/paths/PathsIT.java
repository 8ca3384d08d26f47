package dev.sluice.neighbours.paths;

import static dev.sluice.neighbours.paths.ResourceServers.ORIGIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import jakarta.servlet.ServletContext;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.core.env.MapPropertySource;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** The rules in {@code paths/api.yml}, on three applications with Spring Security. */
@ExtendWith(OutputCaptureExtension.class)
class PathsIT {

    enum Stack {
        MVC,
        WEBFLUX,
        GATEWAY
    }

    private static final String FROM = "X-Forwarded-For";
    private static final String AUTHORIZATION = "Authorization";
    private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
    private static final String ANN = Tokens.jwt("ann", "pro");

    private static final Map<Stack, App> apps = new EnumMap<>(Stack.class);

    /** The gateway's upstream, which has Sluice but no paths. */
    private static App upstream;

    @RestController
    static class Annotated {
        @GetMapping("/annotated")
        @RateLimited(name = "once")
        @RateLimited(name = "once-late")
        public Mono<String> annotated() {
            return Mono.just("ok");
        }

        @PostMapping("/breaker/refused")
        @RateLimited(rate = "0/1h")
        public Mono<String> refused() {
            return Mono.just("ok");
        }

        @GetMapping("/cors-annotation/own")
        @CrossOrigin(origins = ORIGIN, exposedHeaders = "X-Own", allowCredentials = "true")
        public String crossOrigin() {
            return "ok";
        }
    }

    @Controller
    static class Forwarding {
        @GetMapping("/forwarded")
        String forwarded() {
            return "forward:/annotated";
        }
    }

    @BeforeAll
    static void start() {
        String rules = "spring.config.import=classpath:paths/api.yml";
        String[] timeout = {"sluice.breakers.slow.paths=/slow/**", "sluice.breakers.slow.timeout=50ms"};
        upstream = App.on(Server.TOMCAT, Api.class).start();
        apps.put(
                Stack.MVC,
                App.on(Server.TOMCAT, Api.class, Annotated.class, Forwarding.class, ResourceServers.Servlet.class)
                        .with(Library.SECURITY)
                        .properties(rules)
                        .start());
        apps.put(
                Stack.WEBFLUX,
                App.on(Server.NETTY, Api.class, Annotated.class, ResourceServers.Reactive.class)
                        .with(Library.SECURITY)
                        .properties(rules)
                        .properties(timeout)
                        .start());
        String cors = App.GATEWAY + ".globalcors.cors-configurations.[/cors-global/**].";
        apps.put(
                Stack.GATEWAY,
                App.on(Server.NETTY, Annotated.class, ResourceServers.Reactive.class)
                        .with(Library.SECURITY, Library.GATEWAY)
                        .properties(rules)
                        .properties(timeout)
                        .properties(
                                cors + "allowed-origins=" + ORIGIN,
                                cors + "exposed-headers=X-Own",
                                cors + "allow-credentials=true",
                                App.GATEWAY + ".routes[0].id=forwarded",
                                App.GATEWAY + ".routes[0].uri=forward:/annotated",
                                App.GATEWAY + ".routes[0].predicates[0]=Path=/forwarded",
                                App.GATEWAY + ".routes[0].filters[0]=RateLimited=once",
                                App.GATEWAY + ".routes[1].id=upstream",
                                App.GATEWAY + ".routes[1].uri=http://127.0.0.1:" + upstream.port(),
                                App.GATEWAY + ".routes[1].predicates[0]=Method=GET,HEAD,POST")
                        .start());
    }

    @AfterAll
    static void stop() {
        apps.values().forEach(App::close);
        upstream.close();
    }

    @ParameterizedTest
    @EnumSource
    void aLimitByAddressCountsRequestsThatReachNoHandler(Stack stack) {
        App app = on(stack);
        String[] client = {FROM, "203.0.113.1"};
        assertThat(List.of(
                        app.get("/address/private", client),
                        send(app, "DELETE", "/address/unknown", client),
                        app.post("/address/json", "{", client),
                        app.get("/address/open", client),
                        app.get("/address/private", client)))
                .extracting(response -> response.statusCode() + " " + header(response, "X-RateLimit-Remaining"))
                .containsExactly("401 [3]", "404 [2]", "400 [1]", "200 [0]", "429 [0]");

        HttpResponse<String> refused = app.get("/address/open", client);
        assertThat(header(refused, "Content-Type")).containsExactly("application/problem+json");
        assertThat(refused.body()).contains("\"violated-policies\":[\"address\"]");
        assertThat(app.statuses(1, "/address/health", client)).containsExactly(200);
        assertThat(app.statuses(1, "/address/open", FROM, "203.0.113.2")).containsExactly(200);
    }

    @ParameterizedTest
    @EnumSource
    void anOfficeRangeIsSparedByTheWholeAddress(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(5, "/address/open", FROM, "10.1.2.3")).containsOnly(200);
        assertThat(app.statuses(5, "/address/open", FROM, "2001:db8:1::9")).containsOnly(200);
        assertThat(app.statuses(5, "/address/open", FROM, "2001:db8:1::1")).containsExactly(200, 200, 200, 200, 429);
    }

    @ParameterizedTest
    @EnumSource
    void aLimitByUserTakesItsTierFromAClaim(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(2, "/plan/private", AUTHORIZATION, Tokens.forged("ann", "pro")))
                .containsOnly(401);
        for (String pro : List.of(ANN, Tokens.OPAQUE, Tokens.OIDC)) {
            assertThat(app.statuses(4, "/plan/private", AUTHORIZATION, pro))
                    .as(pro)
                    .containsExactly(200, 200, 200, 429);
        }
        for (String other : List.of(Tokens.jwt("bob", "free"), Tokens.jwt("cy", null))) {
            assertThat(app.statuses(2, "/plan/private", AUTHORIZATION, other)).containsExactly(200, 429);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRoleIsSpared(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(2, "/role/open", AUTHORIZATION, Tokens.jwt("ann", null, "BUYER")))
                .containsExactly(200, 429);
        assertThat(app.statuses(1, "/role/open")).containsExactly(429);
        for (String role : List.of("ADMIN", "OWNER")) {
            assertThat(app.statuses(1, "/role/open", AUTHORIZATION, Tokens.jwt("root", null, role)))
                    .as(role)
                    .containsExactly(200);
        }
    }

    @ParameterizedTest
    @EnumSource
    void stageMovesALimitToTheOtherSideOfSecurity(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(2, "/late/private")).containsExactly(401, 401);
        assertThat(app.statuses(2, "/late/private", AUTHORIZATION, ANN)).containsExactly(200, 429);
        assertThat(app.statuses(1, "/early/private")).containsExactly(401);
        assertThat(app.statuses(1, "/early/private", AUTHORIZATION, ANN)).containsExactly(429);
    }

    @ParameterizedTest
    @EnumSource
    void theStagesAreChargedSeparatelyAndShareTheHeaders(Stack stack) {
        App app = on(stack);
        assertThat(header(app.get("/both/private", AUTHORIZATION, ANN), "RateLimit-Policy"))
                .containsExactly("\"both-early\";q=9;w=3600", "\"both-late\";q=1;w=3600");
        assertThat(app.statuses(1, "/both/private", AUTHORIZATION, ANN)).containsExactly(429);
        assertThat(used(app, "both-early")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void getIncludesHeadAndNoOtherMethod(Stack stack) {
        App app = on(stack);
        assertThat(Stream.of("GET", "POST", "HEAD", "HEAD", "GET", "POST")
                        .map(method -> send(app, method, "/reads/open").statusCode()))
                .containsExactly(200, 200, 200, 429, 429, 200);
    }

    @ParameterizedTest
    @EnumSource
    void thePatternGivesTheRouteAndItsVariables(Stack stack) {
        App app = on(stack);
        assertThat(statuses(app, "GET", "/tenant/a/open", "/tenant/b/open", "/tenant/%61/other"))
                .containsExactly(200, 200, 429);
        assertThat(app.bean(Limiters.class)
                        .get("tenant")
                        .peek(Limiter.key("/tenant/{id}/**", "b"))
                        .used())
                .isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aRequestIsChargedOnceWhateverFollows(Stack stack) {
        Map<String, Integer> statuses = Map.of(
                "/annotated", 200,
                "/forwarded", stack == Stack.WEBFLUX ? 404 : 200,
                "/a/unknown", 404,
                "/a/throws", 500,
                "/a/later/200", 200,
                "/a/throws-later", 500);
        statuses.forEach((path, status) -> {
            App app = on(stack);
            assertThat(app.statuses(1, path, "Once", "yes")).as(path).containsExactly(status);
            assertThat(List.of(used(app, "once"), used(app, "once-late")))
                    .as(path)
                    .containsOnly(1L);
        });
    }

    @ParameterizedTest
    @EnumSource
    void preflightsAreFree(Stack stack) {
        App app = on(stack);
        for (int i = 0; i < 2; i++) {
            HttpResponse<String> preflight = send(
                    app, "OPTIONS", "/cors-security/open", "Origin", ORIGIN, "Access-Control-Request-Method", "GET");
            assertThat(preflight.statusCode()).isEqualTo(200);
            assertThat(header(preflight, ALLOW_ORIGIN)).containsExactly(ORIGIN);
        }
        assertThat(app.statuses(2, "/cors-security/open")).containsExactly(200, 429);
        assertThat(statuses(app, "OPTIONS", "/cors-security/open")).containsExactly(429);
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalAtEitherStageCarriesTheApplicationsCorsHeaders(Stack stack) {
        for (String path : List.of(
                "/cors-security/open",
                "/cors-filter/open",
                "/cors-global/open",
                "/cors-annotation/own",
                "/cors-security/late/open",
                "/cors-filter/late/open",
                "/cors-global/late/open")) {
            App app = on(stack);
            for (int status : List.of(200, 429)) {
                HttpResponse<String> response = app.get(path, "Origin", ORIGIN);
                assertThat(response.statusCode()).as(path).isEqualTo(status);
                assertThat(header(response, ALLOW_ORIGIN)).as(path).containsExactly(ORIGIN);
                assertThat(header(response, "Access-Control-Allow-Credentials"))
                        .as(path)
                        .containsExactly("true");
                assertThat(header(response, "Vary")).as(path).containsOnlyOnce("Origin");
                assertThat(header(response, "Access-Control-Expose-Headers"))
                        .as("%s %d", path, status)
                        .containsOnlyOnce("X-Own", "RateLimit", "Retry-After");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalAllowsNoOriginThatTheApplicationDoesNot(Stack stack) {
        App app = on(stack);
        for (String path :
                List.of("/cors-security/open", "/cors-filter/open", "/cors-global/open", "/cors-none/open")) {
            assertThat(app.statuses(1, path)).containsExactly(200);
            HttpResponse<String> refused = app.get(path, "Origin", "https://other.example");
            assertThat(header(refused, ALLOW_ORIGIN)).as(path).isEmpty();
            assertThat(refused.statusCode()).as(path).isEqualTo(429);
        }
    }

    @ParameterizedTest
    @EnumSource
    void serverErrorsOpenABreakerForItsPathsAndMethodsAlone(Stack stack) {
        App app = on(stack);
        for (int i = 0; i < 2; i++) {
            assertThat(statuses(app, "POST", "/breaker/status/400", "/breaker/unknown", "/breaker/private"))
                    .containsExactly(400, 404, 401);
            assertThat(statuses(app, "POST", "/breaker/status/204", "/breaker/status/204"))
                    .containsOnly(429);
            assertThat(statuses(app, "POST", "/breaker/refused", "/breaker/refused"))
                    .containsOnly(429);
            assertThat(app.statuses(2, "/breaker/status/500")).containsOnly(500);
        }
        assertThat(statuses(app, "POST", "/breaker/status/500", "/breaker/later/502"))
                .containsExactly(500, 502);
        Breakers.assertCounted(app, "writes", 0, 2);
        assertThat(statuses(app, "POST", "/breaker/open", "/other/open")).containsExactly(503, 200);
        assertThat(app.statuses(1, "/breaker/open")).containsExactly(200);
    }

    @ParameterizedTest
    @EnumSource
    void aBreakerCountsEachEndingOnce(Stack stack) {
        App app = on(stack);
        assertThat(Stream.of("open", "later/200", "status/503", "later/500", "throws", "throws-later")
                        .map(ending -> app.get("/endings/" + ending).statusCode()))
                .containsExactly(200, 200, 503, 500, 500, 500);
        Breakers.assertCounted(app, "endings", 2, 4);
    }

    @ParameterizedTest
    @EnumSource
    void overlappingBreakersNestAndOnesRefusalIsNotTheOthersFailure(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(1, "/nested/status/500")).containsExactly(500);
        Breakers.assertCounted(app, "specific", 0, 1);
        assertThat(app.statuses(3, "/nested/status/200")).containsOnly(503);
        assertThat(app.statuses(1, "/nested/open")).containsExactly(200);
        Breakers.assertCounted(app, "general", 1, 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"WEBFLUX", "GATEWAY"})
    void aBreakersTimeoutEndsTheRequest(Stack stack) {
        App app = on(stack);
        assertThat(app.statuses(1, "/slow/never")).containsExactly(504);
        Breakers.assertCounted(app, "slow", 0, 1);
    }

    @ParameterizedTest
    @EnumSource
    void pathsChangeWhileTheApplicationRuns(Stack stack) {
        App app = on(stack);
        String[] paths = {"/live-a/open", "/live-b/open", "/live-c/open", "/live-d/open"};
        assertThat(statuses(app, "GET", paths)).containsExactly(429, 429, 200, 200);
        change(
                app,
                Map.of(
                        "sluice.limits.live.paths[0]", "/live-c/**",
                        "sluice.limits.added.rate", "0/1h",
                        "sluice.limits.added.key", "user",
                        "sluice.limits.added.paths", "/live-d/**"));
        assertThat(statuses(app, "GET", paths)).containsExactly(200, 200, 429, 429);
        change(app, Map.of("sluice.limits.live.enabled", "false"));
        assertThat(statuses(app, "GET", paths)).containsOnly(200);
    }

    @Test
    void anApplicationWithoutPathsHasNoFilterForThem(CapturedOutput log) {
        assertThat(sluicesFilters(upstream)).containsExactlyInAnyOrder("sluiceFirstFilter", "sluiceRejectionFilter");
        assertThat(sluicesFilters(on(Stack.MVC)))
                .containsExactlyInAnyOrder("sluiceFirstFilter", "sluiceRejectionFilter", "sluicePathFilter");

        // So it can gain a limit before Spring Security, but none after.
        change(upstream, Map.of("sluice.limits.a.rate", "0/1h", "sluice.limits.a.paths", "/gained/**"));
        assertThat(upstream.statuses(1, "/gained/open")).containsExactly(429);
        change(
                upstream,
                Map.of("sluice.limits.a.rate", "0/1h", "sluice.limits.a.paths", "/**", "sluice.limits.a.key", "user"));
        assertThat(log).contains("it needs a filter after Spring Security's");
        assertThat(statuses(upstream, "GET", "/gained/open", "/other/open")).containsExactly(429, 200);
    }

    /** With full quotas and closed breakers. */
    private static App on(Stack stack) {
        App app = apps.get(stack);
        app.bean(Limiters.class).resetAll();
        return app;
    }

    private static HttpResponse<String> send(App app, String method, String path, String... headers) {
        return app.send(app.request(path, headers).method(method, HttpRequest.BodyPublishers.noBody()))
                .join();
    }

    private static List<Integer> statuses(App app, String method, String... paths) {
        return Stream.of(paths)
                .map(path -> send(app, method, path).statusCode())
                .toList();
    }

    /** The items of all the header's lines. */
    private static List<String> header(HttpResponse<String> response, String name) {
        return response.headers().allValues(name).stream()
                .flatMap(line -> Stream.of(line.split(", ?")))
                .toList();
    }

    private static long used(App app, String limit) {
        return app.bean(Limiters.class).get(limit).peek("").used();
    }

    private static void change(App app, Map<String, Object> properties) {
        app.context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("change", properties));
        app.context.publishEvent(new EnvironmentChangeEvent(properties.keySet()));
    }

    private static Stream<String> sluicesFilters(App app) {
        return app.bean(ServletContext.class).getFilterRegistrations().keySet().stream()
                .filter(name -> name.startsWith("sluice"));
    }
}
