package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.jayway.jsonpath.JsonPath;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** What a placeholder stands for is shown neither by the endpoint nor in a message. */
@ExtendWith(OutputCaptureExtension.class)
class SecretsIT {

    private static final String SECRET = "hunter2";

    @RestController
    static class Api {
        @GetMapping("/annotated")
        @RateLimited(name = "annotated", rate = "${api.rate:0/1h}", condition = "header['X-Pass'] != '${api.token}'")
        public Mono<String> annotated() {
            return Mono.just("ok");
        }

        @GetMapping("/other")
        @RateLimited(name = "other", rate = "1/1h", refundIf = "query['pass'] == '${unset:hunter2-default}'")
        public Mono<String> other() {
            return Mono.just("ok");
        }
    }

    private static App app;

    @BeforeAll
    static void start() {
        String route = App.GATEWAY + ".routes[0].";
        app = App.on(Server.NETTY, Api.class)
                .with(Library.ACTUATOR, Library.GATEWAY)
                .properties(
                        "management.endpoints.web.exposure.include=sluice",
                        "api.token=" + SECRET,
                        "sluice.limits.other.tier=header['X-Pass'] == '${api.token}' ? 'unlimited' : 'free'",
                        "sluice.defaults.limit.cost=cookie['pass'] == '${api.token}' ? 0 : 1",
                        "sluice.limits.other.key='u:' + user",
                        route + "id=route",
                        route + "uri=forward:/other",
                        route + "predicates[0]=Path=/route",
                        route + "filters[0].name=RateLimited",
                        route + "filters[0].args.rate=1/1h",
                        route + "filters[0].args.name=long-form",
                        "sluice.limits.long-form.fallback=forward:/other/${api.token}",
                        route + "filters[1]=RateLimited=1/1h, query['pass'] == '${api.token}' ? user : ip",
                        route + "filters[0].args.condition=header['X-Route'] != '${api.token}'")
                .start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theOverviewShowsExpressionsAsTheyWereWritten() {
        Changes.apply(app, Map.of());
        assertThat(app.get("/annotated").statusCode()).isEqualTo(429);
        assertThat(app.get("/annotated", "X-Pass", SECRET).statusCode()).isEqualTo(200);
        assertThat(overview())
                .doesNotContain(SECRET)
                .contains(
                        "header['X-Pass'] != '${api.token}'",
                        "header['X-Pass'] == '${api.token}' ? 'unlimited' : 'free'",
                        "cookie['pass'] == '${api.token}' ? 0 : 1",
                        "query['pass'] == '${unset}'",
                        "header['X-Route'] != '${api.token}'",
                        "query['pass'] == '${api.token}' ? user : ip",
                        "forward:/other/${api.token}",
                        "'u:' + user",
                        "0/1h");
    }

    @Test
    void aChangedSecretStaysHiddenAndSoDoesTheOldOne() {
        Changes.apply(app, Map.of("api.token", "swordfish"));
        assertThat(app.get("/annotated", "X-Pass", "swordfish").statusCode()).isEqualTo(200);
        assertThat(overview()).doesNotContain("swordfish", SECRET);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sluice.limits.other.condition  | header['X-Pass'] = '${api.token}' | to compare, write ==
            sluice.limits.other.condition  | header['X-Pass'] != ${api.token}  | is unknown
            sluice.limits.other.max-wait   | ${api.token}                      | max-wait is "${api.token}"
            sluice.http.trusted-proxies[0] | ${api.token}                      | is no address
            sluice.http.headers            | ${api.token}                      | sluice.http.headers
            api.token                      | a' hunter2                        | ${api.token}
            api.rate                       | hunter2                           | "${api.rate}"
            """)
    void aRefusedChangeSaysWhyWithoutTheSecret(String property, String value, String cause, CapturedOutput log) {
        Changes.apply(app, Map.of(property, value));
        String overview = overview();
        assertThat(JsonPath.<String>read(overview, "$.refusedChange")).contains(cause);
        assertThat(overview + log.getAll()).doesNotContain(SECRET);
    }

    @Test
    void aFaultAtStartUpIsLoggedWithoutTheSecret(CapturedOutput log) {
        assertThatThrownBy(() -> App.withoutServer(Api.class)
                        .properties("api.token=it's-" + SECRET)
                        .start())
                .hasStackTraceContaining("${api.token}");
        assertThat(log.getAll()).contains("${api.token}").doesNotContain(SECRET);
    }

    private static String overview() {
        return app.get("/actuator/sluice").body();
    }
}
