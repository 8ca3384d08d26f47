package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Server;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/** A null on the way to a value is no error, and {@code refundIf} never changes a call's answer. */
@ExtendWith(OutputCaptureExtension.class)
class MissingValuesIT {

    public record Login(String username, Boolean remember, Integer age, List<String> roles, Login sponsor) {}

    public record Receipt(boolean ok) {
        @SuppressWarnings("DoNotCallSuggester") // An expression calls it.
        public boolean audit() {
            throw new AssertionError("The audit is broken");
        }
    }

    @RestController
    static class Api {
        @PostMapping("/login")
        @RateLimited(name = "login", rate = "0/1h", key = "{#login.username.toLowerCase(), ip}")
        public String login(@RequestBody Login login) {
            return "ok";
        }

        @GetMapping("/plain")
        @RateLimited(name = "pay", rate = "1/1h", key = "{path, query['id']}", refundIf = "#result.ok")
        public Receipt plain(@RequestParam boolean fail) {
            if (fail) {
                throw new ResponseStatusException(HttpStatus.CONFLICT);
            }
            return new Receipt(true);
        }

        @GetMapping("/mono")
        @RateLimited(name = "pay", key = "{path, query['id']}", refundIf = "#result.ok")
        public Mono<Receipt> mono(@RequestParam boolean fail) {
            return Mono.fromSupplier(() -> plain(fail));
        }

        @GetMapping("/future")
        @RateLimited(name = "pay", key = "{path, query['id']}", refundIf = "#result.ok")
        public CompletableFuture<Receipt> future(@RequestParam boolean fail) {
            return mono(fail).toFuture();
        }
    }

    private static App app;

    @BeforeAll
    static void start() {
        app = App.on(Server.TOMCAT, Api.class, RefusedKeys.class).start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void anEmptyLoginHasAMissingKeyEvenOnceTheExpressionIsCompiled() {
        Changes.apply(app, Map.of());
        assertThat(keyOf("{}")).isEqualTo(RefusedKeys.MISSING);
        for (int i = 0; i < 110; i++) {
            assertThat(keyOf("{\"username\":\"Ann\"}")).isEqualTo("ann,127.0.0.1");
        }
        assertThat(keyOf("{}")).isEqualTo(RefusedKeys.MISSING);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `#login.sponsor.username`            | (missing)
            `#login.roles[0]`                    | (missing)
            `#login.roles.![length()]`           | (missing)
            `#login.roles.^[length() > 1]`       | (missing)
            `#login.age / 10`                    | (missing)
            header['Authorization'].substring(7) | (missing)
            path.repeat(#login.age)              | (missing)
            header['Host'].split(' ')[1]         | (missing)
            `#login.sponsor.username ?: ip`      | 127.0.0.1
            `#login.sponsor.remember ? user : ip` | 127.0.0.1
            """)
    void aNullOnTheWayToAKeyIsAMissingKey(String key, String expected) {
        Changes.apply(app, Map.of("sluice.limits.login.key", key));
        assertThat(keyOf("{}")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            condition | #login.remember                              | 429
            condition | !#login.username.startsWith('staff')         | 429
            condition | header['User-Role'] matches 'guest.*'        | 429
            condition | #login.sponsor.remember and method == 'POST' | 429
            condition | #login.sponsor.remember and method == 'GET'  | 200
            condition | #login.sponsor.remember ?: false             | 200
            tier      | #login.sponsor.username                      | 429
            tier      | #login.sponsor.username ?: 'unlimited'       | 200
            cost      | #login.roles.size()                          | 400
            cost      | #login.age * 2                               | 400
            cost      | #login.roles.size() ?: 1                     | 429
            """)
    void aNullEscapesNoLimit(String attribute, String expression, int status) {
        Changes.apply(app, Map.of("sluice.limits.login.key", "ip", "sluice.limits.login." + attribute, expression));
        assertThat(app.post("/login", "{}").statusCode()).isEqualTo(status);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/plain", "/mono", "/future"})
    void aCallThatThrewKeepsItsErrorAndItsCharge(String path, CapturedOutput log) {
        Changes.apply(app, Map.of());
        assertThat(app.statuses(2, path + "?id=1&fail=false")).containsExactly(200, 200);
        assertThat(app.statuses(2, path + "?id=1&fail=true")).containsExactly(409, 429);

        Changes.apply(app, Map.of("sluice.limits.pay.refund-if", "#result.ok or status == 409"));
        assertThat(app.statuses(2, path + "?id=2&fail=true")).containsExactly(409, 409);
        assertThat(log.getAll()).doesNotContain("refundIf");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/plain", "/mono", "/future"})
    void aRefundIfThatThrowsIsLoggedOnceAndRefundsNothing(String path, CapturedOutput log) {
        Changes.apply(app, Map.of("sluice.limits.pay.refund-if", "#result.audit()"));
        HttpResponse<String> response = app.get(path + "?id=3&fail=false");
        assertThat(response.body()).isEqualTo("{\"ok\":true}");
        assertThat(app.statuses(2, path + "?id=4&fail=false")).containsExactly(200, 429);
        assertThat(log.getAll()).containsOnlyOnce("The refundIf of pay").contains("The audit is broken");
    }

    private static String keyOf(String json) {
        return app.bean(RefusedKeys.class).of(app.post("/login", json).statusCode());
    }
}
