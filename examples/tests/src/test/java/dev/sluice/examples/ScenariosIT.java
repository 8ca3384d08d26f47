package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * One table of scenarios, which must give the same statuses, headers and bodies on every {@link Stage}.
 *
 * <p>Rows share processes, so each has a path or keys of its own. For a new path, put the settings in the
 * application.yml of {@code examples/scenarios/common}, and name them in {@code MvcScenarios},
 * {@code WebFluxScenarios}, {@code RouteBeanScenarios} and application-yaml-route.yml. The query asks for a
 * {@code status}, a {@code delay} or to {@code fail}.
 */
@Tag("main")
class ScenariosIT {

    @ParameterizedTest(name = "{0}")
    @MethodSource({"limits", "keys", "breakers", "otherPlaces"})
    @Execution(ExecutionMode.CONCURRENT)
    void isTheSameEverywhere(Scenario scenario) {
        List<String> first = scenario.playOn(scenario.stages().get(0));
        assertThat(first).isNotEmpty();

        assertThat(scenario.stages().stream().skip(1))
                .allSatisfy(stage ->
                        assertThat(scenario.playOn(stage)).as("on %s", stage).isEqualTo(first));
    }

    static Stream<Scenario> limits() {
        return Stream.of(
                new Scenario("user, address and endpoint at once, charged all or none", play -> {
                    Request home = play.get("/three-limits").forwardedFor("192.0.2.1");
                    Request away = play.get("/three-limits").forwardedFor("192.0.2.2");
                    play.expect(home.signedIn("ann"), 200, 200, 429).violates("per-user");
                    play.expect(home.signedIn("bob"), 200, 429).violates("per-address");
                    play.expect(away.signedIn("cat"), 200, 429).violates("per-endpoint");
                }),
                new Scenario("two overloads or routes have separate quotas", play -> {
                    play.expect(play.get("/twin-a"), 200, 429).violates("default");
                    play.expect(play.get("/twin-b"), 200, 429).violates("default");
                }),
                new Scenario("cost", play -> {
                    play.expect(play.get("/cost?cost=8"), 200, 429).header("X-RateLimit-Remaining", "2");
                    play.expect(play.get("/cost?cost=2"), 200, 429).header("X-RateLimit-Remaining", "0");
                    play.expect(play.get("/cost?cost=0"), 200);
                    play.expect(play.get("/cost?cost=11"), 429).header("Retry-After", "");
                }),
                new Scenario("condition", play -> {
                    play.expect(play.post("/condition"), 200, 429);
                    play.expect(play.get("/condition"), 200, 200).header("RateLimit", "");
                }),
                new Scenario("tiers", play -> {
                    tierAllows(100, play, "/tiers", request -> request.signedIn("ann"));
                    tierAllows(
                            100,
                            play,
                            "/tiers",
                            request -> request.signedIn("bob").header("X-Plan", "unheard-of"));
                    tierAllows(
                            1000,
                            play,
                            "/tiers",
                            request -> request.signedIn("vera").header("X-Plan", "vip"));
                    play.expect(play.get("/tiers").signedIn("ann").header("X-Plan", "unlimited"), 200);
                }),
                new Scenario("tiers looked up as a Mono", play -> {
                    tierAllows(100, play, "/plans", request -> request.signedIn("ann"));
                    tierAllows(1000, play, "/plans", request -> request.signedIn("vera"));
                }),
                new Scenario(
                        "maxWait waits for a permit that is near",
                        play -> play.takesAtLeast(
                                Duration.ofSeconds(1), () -> play.expect(play.get("/short-wait"), 200, 200))),
                new Scenario(
                        "maxWait refuses when the permit is far",
                        play -> play.expect(play.get("/long-wait"), 200, 429)),
                new Scenario("a limit's fallback", play -> {
                    play.expect(play.get("/fallback"), 200).body("served");
                    play.expect(play.get("/fallback"), 200).body("busy").header("X-RateLimit-Remaining", "0");
                }),
                new Scenario(
                        "a shadow limit reports and refuses nothing",
                        play -> play.expect(play.get("/shadow"), 200, 200)
                                .body("served")
                                .header("X-RateLimit-Remaining", "0")
                                .header("Retry-After", "")),
                new Scenario(
                        "a disabled limit",
                        play -> play.expect(play.get("/disabled"), 200, 200).header("RateLimit", "")),
                new Scenario(
                        "a renderer replaces the body",
                        play -> play.expect(play.get("/rendered"), 200, 429).body("Slow down")),
                // Refunds and strikes are sent without waiting, so an answer can overtake them.
                new Scenario("refundIf counts only failures, and those start a block", play -> {
                    Request right = play.get("/login").forwardedFor("192.0.2.1");
                    Request wrong = play.get("/login?status=403").forwardedFor("192.0.2.1");
                    for (int i = 0; i < 4; i++) {
                        play.eventually(right, 200);
                    }
                    play.eventually(wrong, 403).eventually(wrong, 403).eventually(wrong, 403);
                    play.refusedUntilBlocked(wrong, Duration.ofHours(5));
                    play.expect(right, 429).violates("login");
                    play.expect(play.get("/login").forwardedFor("192.0.2.2"), 200);
                }),
                new Scenario("blockFor alone starts with the last permit", play -> {
                    play.expect(play.get("/block").forwardedFor("192.0.2.1"), 200, 200, 429)
                            .violates("block")
                            .retriesAt(Instant.now().plus(Duration.ofHours(5)));
                    play.expect(play.get("/block").forwardedFor("192.0.2.2"), 200);
                }),
                new Scenario("a calendar quota ends at midnight in its zone", play -> {
                    ZoneId zone = ZoneId.of("Asia/Kathmandu");
                    Instant nextMonth = YearMonth.now(zone)
                            .plusMonths(1)
                            .atDay(1)
                            .atStartOfDay(zone)
                            .toInstant();
                    play.expect(play.get("/calendar"), 200, 200, 429)
                            .violates("calendar")
                            .retriesAt(nextMonth)
                            .forgetCountdowns();
                }),
                new Scenario(
                        "a cold bucket admits a third",
                        play -> play.expect(play.get("/warm-up"), 200, 200, 200, 429)
                                .violates("warm-up")),
                // Last, when the processes are warm: its first three calls must fit in a second.
                new Scenario("two periods both hold", play -> {
                    Request request = play.get("/two-periods");
                    play.expect(request, 200, 200, 429).violates("per-second");
                    play.eventually(request, 200).eventually(request, 429).header("X-RateLimit-Limit", "3");
                }));
    }

    static Stream<Scenario> keys() {
        return Stream.of(
                new Scenario("callers without a key share a quota", play -> {
                    play.expect(play.get("/missing-shared"), 200).body("served");
                    play.expect(play.get("/missing-shared").forwardedFor("192.0.2.1"), 429);
                    play.expect(play.get("/missing-shared").signedIn("ann"), 200);
                }),
                new Scenario("callers without a key are denied", play -> {
                    play.expect(play.get("/missing-deny"), 403).header("Content-Type", "application/problem+json");
                    play.expect(play.get("/missing-deny").signedIn("ann"), 200, 429);
                }),
                new Scenario("callers without a key are skipped", play -> {
                    play.expect(play.get("/missing-skip"), 200, 200).body("served");
                    play.expect(play.get("/missing-skip").signedIn("ann"), 200, 429);
                }),
                new Scenario("user", play -> {
                    play.expect(play.get("/root/1/a?by=user").signedIn("ann"), 200, 429);
                    play.expect(play.get("/root/1/a?by=user").signedIn("bob"), 200);
                }),
                new Scenario("ip, however the hops are spelt", play -> {
                    Request request = play.get("/address");
                    play.expect(request.forwardedFor("203.0.113.7, 10.0.0.1"), 200);
                    play.expect(request.forwardedFor("203.0.113.7,10.0.0.1"), 429);
                    play.expect(request.forwardedFor("203.0.113.7").forwardedFor("10.0.0.1"), 429);
                    play.expect(request.forwardedFor("203.0.113.7:4711, 10.0.0.1:80"), 429);
                    play.expect(request.forwardedFor("192.0.2.99, 203.0.113.7, 10.0.0.1"), 429);
                    play.expect(request.forwardedFor("203.0.113.8, 10.0.0.1"), 200);
                }),
                new Scenario("ip, by IPv6 prefix", play -> {
                    play.expect(play.get("/address").forwardedFor("[2001:db8::1]:4711"), 200);
                    play.expect(play.get("/address").forwardedFor("2001:DB8:0:0:0:0:0:2"), 429);
                    play.expect(play.get("/address").forwardedFor("2001:db8:0:1::1"), 200);
                }),
                new Scenario("method", play -> {
                    play.expect(play.get("/root/1/a?by=method"), 200, 429);
                    play.expect(play.post("/root/1/a?by=method"), 200);
                }),
                new Scenario("path", play -> {
                    play.expect(play.get("/root/1/a?by=path"), 200);
                    play.expect(play.get("/root/1/%61?by=path&q=x"), 429);
                    play.expect(play.get("/root/1/b?by=path"), 200);
                }),
                new Scenario("route", play -> {
                    play.expect(play.get("/root/1/a?by=route"), 200);
                    play.expect(play.get("/root/2/b?by=route"), 429);
                }),
                new Scenario("header", play -> {
                    play.expect(play.get("/root/1/a?by=header").header("X-Api-Key", "a"), 200);
                    play.expect(play.get("/root/1/a?by=header").header("x-api-key", "a"), 429);
                    play.expect(play.get("/root/1/a?by=header").header("X-Api-Key", "b"), 200);
                }),
                new Scenario("query", play -> {
                    play.expect(play.get("/root/1/a?by=query&q=a+b"), 200);
                    play.expect(play.get("/root/1/a?by=query&q=a%20b"), 429);
                    play.expect(play.get("/root/1/a?by=query&q=c"), 200);
                }),
                new Scenario("cookie", play -> {
                    play.expect(play.get("/root/1/a?by=cookie").header("Cookie", "session=a"), 200);
                    play.expect(play.get("/root/1/a?by=cookie").header("Cookie", "theme=dark; session=a"), 429);
                    play.expect(play.get("/root/1/a?by=cookie").header("Cookie", "session=b"), 200);
                }),
                new Scenario("pathVar", play -> {
                    play.expect(play.get("/root/1/a?by=pathVar"), 200);
                    play.expect(play.get("/root/1/b?by=pathVar"), 429);
                    play.expect(play.get("/root/2/a?by=pathVar"), 200);
                }));
    }

    static Stream<Scenario> breakers() {
        return Stream.of(
                new Scenario("a breaker opens by failure rate", play -> {
                    play.expect(play.get("/failure-rate?status=404"), 404, 404, 404, 404);
                    play.expect(play.get("/failure-rate?status=500"), 500).body("served");
                    play.expect(play.get("/failure-rate"), 200);
                    play.expect(play.get("/failure-rate?status=502"), 502, 503).header("Sluice-Refused", "?1");
                }),
                new Scenario("failure-statuses replaces 5xx", play -> {
                    play.expect(play.get("/statuses?status=500"), 500, 500, 500);
                    play.expect(play.get("/statuses?status=418"), 418, 418, 503);
                }),
                // One failure would open these two breakers for an hour.
                new Scenario("calls over maxConcurrent are refused, and are no failures", play -> {
                    play.expectAtOnce(play.get("/capped?delay=1500"), Map.of(200, 2, 503, 3))
                            .header("Sluice-Refused", "?1");
                    play.expect(play.get("/capped"), 200);
                }),
                new Scenario("an adaptive cap starts at 20", play -> {
                    play.expectAtOnce(play.get("/adaptive?delay=2000"), Map.of(200, 20, 503, 3))
                            .header("Sluice-Refused", "?1");
                    play.expect(play.get("/adaptive"), 200);
                }),
                // An upstream's exceptions reach a route only as statuses.
                new Scenario("an ignored exception is no failure", Stage.controllers(), play -> {
                    play.expect(play.get("/ignored?fail=missing"), 500, 500, 500)
                            .body("caught NoSuchElementException");
                    play.expect(play.get("/ignored?fail=badly"), 500, 500).body("caught IllegalStateException");
                    play.expect(play.get("/ignored"), 503);
                }),
                new Scenario("a timeout is a failure", play -> {
                    play.expect(play.get("/timeout?delay=10000"), 504, 504)
                            .header("Content-Type", "application/problem+json");
                    play.expect(play.get("/timeout"), 503);
                }));
    }

    static Stream<Scenario> otherPlaces() {
        List<Stage> yamlRoutes = List.of(Stage.YAML_ROUTE_IN_MEMORY, Stage.YAML_ROUTE_ON_REDIS);
        return Stream.of(
                new Scenario("a router function's routes share its quota", Stage.controllers(), play -> {
                    play.expect(play.get("/fn/one/ann"), 200).header("X-RateLimit-Remaining", "1");
                    play.expect(play.get("/fn/other/ann"), 200).body("handled");
                    play.expect(play.get("/fn/one/ann").header("Accept", "text/html"), 429)
                            .header("RateLimit-Policy", "\"default\";q=2;w=3600")
                            .header("Content-Type", "application/problem+json")
                            .violates("default");
                    play.expect(play.get("/fn/one/bob"), 200);
                }),
                new Scenario("a router function's fallback answers a user who is over", Stage.controllers(), play -> {
                    play.expect(play.get("/fn/polite/1").signedIn("ann"), 200).body("handled");
                    play.expect(play.get("/fn/polite/2").signedIn("ann"), 200)
                            .body("/fn/polite/2 RateLimitExceededException");
                    play.expect(play.get("/fn/polite").signedIn("ann"), 200).body("handled");
                    play.expect(play.get("/fn/polite/2").signedIn("bob"), 200).body("handled");
                }),
                new Scenario("a router function's server errors open its breaker", Stage.controllers(), play -> {
                    play.expect(play.get("/fn/fragile?status=404"), 404, 404, 404);
                    play.expect(play.get("/fn/fragile?status=599"), 599, 599, 503)
                            .header("Sluice-Refused", "?1");
                }),
                new Scenario(
                        "a router function's fallback answers failures, then the breaker",
                        Stage.controllers(),
                        play -> {
                            Request failing = play.get("/fn/covered?status=500");
                            play.expect(failing, 200, 200).body("/fn/covered FailedResponseException");
                            play.expect(failing, 200).body("/fn/covered CircuitOpenException");
                        }),
                new Scenario("the gateway's RequestRateLimiter", yamlRoutes, play -> {
                    play.check(play.get("/stock-limiter").signedIn("ann"), 200, 200, 429)
                            .header("X-RateLimit-Burst-Capacity", "7200");
                    play.check(play.get("/stock-limiter").signedIn("bob"), 200);
                    play.expect(play.get("/stock-limiter"), 403);
                }));
    }

    @Tag("after-boot-2.7")
    @ParameterizedTest(name = "{0}")
    @MethodSource("suspendFunctions")
    void isTheSameInKotlin(Scenario scenario) {
        isTheSameEverywhere(scenario);
    }

    static Stream<Scenario> suspendFunctions() {
        return Stream.of(new Scenario(
                "a handler is limited by its argument", List.of(Stage.WEBFLUX_IN_MEMORY, Stage.KOTLIN), play -> {
                    play.expect(play.get("/limited/ann"), 200, 200, 429).violates("default");
                    play.expect(play.get("/limited/bob"), 200).body("hello bob").header("X-RateLimit-Remaining", "1");
                }));
    }

    /** One costly call stands for all but the last of a minute's calls. */
    private static void tierAllows(int count, Play play, String path, UnaryOperator<Request> caller) {
        play.expect(caller.apply(play.get(path + "?cost=" + (count - 1))), 200);
        play.expect(caller.apply(play.get(path)), 200, 429).header("X-RateLimit-Limit", String.valueOf(count));
    }
}
