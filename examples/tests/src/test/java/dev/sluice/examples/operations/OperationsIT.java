package dev.sluice.examples.operations;

import static dev.sluice.examples.operations.Fleet.A;
import static dev.sluice.examples.operations.Fleet.B;
import static dev.sluice.examples.operations.Fleet.configure;
import static dev.sluice.examples.operations.Fleet.read;
import static dev.sluice.examples.operations.Fleet.scrape;
import static dev.sluice.examples.operations.Fleet.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.examples.App;
import dev.sluice.examples.Reply;
import dev.sluice.examples.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.ToDoubleBiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an operator does to two gateways, over HTTP and under traffic. */
class OperationsIT {

    private static final String ORDERS = "/internal/orders";

    @AfterEach
    void theTrafficNeverFailed() throws IOException {
        Fleet.FAILING.clear();
        configure();
        assertThat(Fleet.STATUSES).containsOnly(200, 429);
    }

    @Test
    void aChangedRateKeepsUsageAndABadChangeIsRefusedWhole() throws IOException {
        String user = "changed";
        assertThat(order(A, user).statuses(3)).containsOnly(200);

        configure("sluice.limits.orders.rate=4/1m");
        assertThat(order(B, user).statuses(2)).containsExactly(200, 429);
        assertThat(read(A, "")).contains("{\"value\":\"4/1m\",\"source\":\"sluice.limits.orders.rate\"}");

        configure("sluice.limits.orders.rate=100/1m", "sluice.limits.products.rate=1,5/s");
        assertThat(order(A, user).send().status()).isEqualTo(429);
        assertThat(List.of(A.log(), B.log(), read(A, "")))
                .allMatch(text -> text.contains("sluice.limits.products.rate is"));

        configure();
        assertThat(order(A, user).statuses(2)).containsExactly(200, 429);
        assertThat(read(A, "")).contains("rate of @RateLimited on").doesNotContain("products.rate is");
    }

    @Test
    void breakersAndLimitsComeChangeAndGo() throws IOException {
        Fleet.FAILING.add(ORDERS);
        configure("sluice.breakers.orders.open-for=1h");
        assertThat(order(A, "breaks").statuses(4)).containsExactly(500, 500, 500, 503);
        configure("sluice.breakers.orders.consecutive-failures=9", "sluice.breakers.orders.open-for=2h");
        assertThat(order(A, "waits").send().retryAfter()).isBetween(7100L, 7200L);
        assertThat(A.log()).contains("The breaker orders went from closed to open");
        assertThat(value(scrape(A), "resilience4j_circuitbreaker_state", "name=\"orders\"", "state=\"open\""))
                .isOne();
        close("orders");

        Request report = B.get("/api/report");
        Fleet.FAILING.add("/internal/products");
        Fleet.FAILING.remove(ORDERS);
        configure("sluice.breakers.late.routes=reports", "sluice.breakers.late.consecutive-failures=2");
        assertThat(report.statuses(3)).containsExactly(500, 500, 503);
        assertThat(scrape(B)).contains("name=\"late\"");
        configure("sluice.limits.later.routes=reports", "sluice.limits.later.rate=1/1h");
        assertThat(report.statuses(2)).containsExactly(500, 429);
        configure();
        assertThat(report.send().status()).isEqualTo(500);
        assertThat(scrape(B) + read(B, "")).doesNotContain("\"late\"", "\"later\"");
    }

    @Test
    void aKeyIsReadResetAndOverriddenOnBoth() {
        String user = "key@example";
        assertThat(order(B, user).statuses(6)).endsWith(200, 429);
        assertThat(read(A, "/limits/orders?key=" + user)).contains("\"remaining\":0");

        succeed(write(A, "reset-key", "{'name':'orders','key':'key@example'}"));
        withinASecond(() -> order(B, user).send().status() == 200);

        succeed(write(
                A, "override-key", "{'name':'Orders','key':'key@example','rate':'50 per minute','duration':'3s'}"));
        withinASecond(() -> limitOf(order(B, user)) == 50);
        assertThat(limitOf(order(B, "another"))).isEqualTo(5);
        await("its expiry").until(() -> limitOf(order(B, user)) == 5);

        assertThat(A.log()).contains("admin reset the key ", "of the limit orders to 50/1m for 3s");
        assertThat(B.log()).contains("Calls refused: ");
        assertThat(A.log() + B.log() + scrape(B) + read(B, "")).doesNotContain(user);
    }

    @Test
    void ordersReachInstancesThatStartLaterAndBreakersAreShared() throws IOException {
        configure("sluice.breakers.orders.shared=true");
        succeed(write(A, "override-limit", "{'name':'products','rate':'0/s','duration':'10m'}"));
        withinASecond(() -> B.get("/api/products").send().status() == 429);
        succeed(write(B, "open-breaker", "{'name':'orders','duration':'until-closed'}"));
        withinASecond(() -> order(A).send().status() == 503);

        try (App late = Fleet.launch("VIEWER").awaitReady()) {
            assertThat(List.of(
                            late.get("/api/products").send().status(),
                            order(late).send().status()))
                    .containsExactly(429, 503);
            assertThat(write(late, "close-breaker", "{'name':'orders'}").status())
                    .isEqualTo(403);

            succeed(write(B, "restore-limit", "{'name':'products'}"));
            withinASecond(() -> limitOf(late.get("/api/products")) == 10);
            succeed(write(A, "close-breaker", "{'name':'orders'}"));
            withinASecond(
                    () -> order(late).send().status() == 200 && order(B).send().status() == 200);

            Fleet.FAILING.add(ORDERS);
            assertThat(order(A, "first").statuses(4)).endsWith(500, 503);
            Fleet.FAILING.clear();
            await("one vote of two")
                    .during(Duration.ofSeconds(1))
                    .until(() -> order(late).send().status() == 200);
            Fleet.FAILING.add(ORDERS);
            assertThat(order(B, "second").statuses(4)).endsWith(500, 503);
            Fleet.FAILING.clear();
            withinASecond(() -> order(late).send().status() == 503);

            close("orders");
            await("no vote left")
                    .during(Duration.ofSeconds(1))
                    .until(() -> order(late).send().status() == 200);
        }
    }

    @Test
    void writesNeedJsonAndSaySoWhenTheyAreFaulty() {
        Request open = A.post("/actuator/sluice/open-breaker?name=orders");
        assertThat(open.json("{}").send().status()).isEqualTo(401);
        for (String type :
                List.of("application/x-www-form-urlencoded", "text/plain", "multipart/form-data; boundary=a")) {
            assertThat(open.signedIn("admin")
                            .header("Content-Type", type)
                            .send()
                            .status())
                    .isEqualTo(415);
        }
        assertThat(open.signedIn("admin").send().status()).isEqualTo(415);

        Map.of(
                        "{'name':'orders','rate':'@bean.rate()','duration':'1m'}", "rate: ",
                        "{'name':'orders','rate':'5/1m'}", "duration is missing",
                        "{'name':'orders','rate':'5/1m','duration':'1m','burst':3}", "has no burst",
                        "{'name':'orders','rate':'5/1m','duration':'1m','key':'k'}", "override-key",
                        "{'name':'odrers','rate':'5/1m','duration':'1m'}", "no limit named odrers")
                .forEach((body, complaint) -> {
                    Reply reply = write(A, "override-limit", body);
                    assertThat(reply.status()).isEqualTo(400);
                    assertThat(reply.body()).contains(complaint);
                });
        assertThat(order(A).send().status()).isEqualTo(200);
    }

    @Test
    void oneScrapeHasEveryBreakerOnceAndNoCaller() throws IOException {
        configure("sluice.limits.orders.rate=1/1m");
        assertThat(order(A, "metered").statuses(2)).containsExactly(200, 429);
        String before = scrape(A);

        IntStream.range(0, 1000).parallel().forEach(i -> order(A).send());
        order(A, "metered").send();

        String after = scrape(A);
        assertThat(series(after)).isEqualTo(series(before));
        ToDoubleBiFunction<String, String[]> growth =
                (name, tags) -> value(after, name, tags) - value(before, name, tags);
        String orders = "name=\"orders\"";
        assertThat(growth.applyAsDouble("sluice_limit_calls_total", new String[] {orders, "\"allowed\""}))
                .isEqualTo(1000);
        assertThat(growth.applyAsDouble("sluice_limit_calls_total", new String[] {orders, "\"refused\""}))
                .isOne();
        assertThat(growth.applyAsDouble("gateway_rate_limit_rejected_total", new String[] {"route=\"orders\""}))
                .isOne();
        assertThat(growth.applyAsDouble(
                        "resilience4j_circuitbreaker_calls_seconds_count", new String[] {orders, "\"successful\""}))
                .isEqualTo(1000);
        assertThat(growth.applyAsDouble("sluice_store_batch_size_sum", new String[0]))
                .isGreaterThanOrEqualTo(1000);
        for (String breaker : List.of("bestsellers", "orders", "own")) {
            assertThat(value(after, "resilience4j_circuitbreaker_state", "name=\"" + breaker + "\"", "\"closed\""))
                    .isOne();
        }
        assertThat(Pattern.compile("(sluice|resilience4j)_\\w+")
                        .matcher(Files.readString(Path.of("../../docs/alerts.yml")))
                        .results())
                .isNotEmpty()
                .allMatch(metric -> after.contains("\n" + metric.group()));
        assertThat(after)
                .contains(
                        "sluice_store_latency_seconds_count",
                        "sluice_store_failures_total",
                        "sluice_limit_wait_seconds_sum");
    }

    private static void close(String breaker) {
        succeed(write(A, "close-breaker", "{'name':'" + breaker + "'}"));
        withinASecond(
                () -> Stream.of(A, B).noneMatch(gateway -> read(gateway, "").contains("\"state\":\"open\"")));
    }

    private static Request order(App gateway, String user) {
        return gateway.post("/api/order/create").header("X-User-ID", user);
    }

    private static Request order(App gateway) {
        return gateway.post("/api/order/create").asNewUser();
    }

    private static long limitOf(Request request) {
        return Long.parseLong(request.send().header("X-RateLimit-Limit"));
    }

    private static void succeed(Reply reply) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    }

    /** It must hold for any check that begins a second from now, however long that check takes. */
    private static void withinASecond(BooleanSupplier condition) {
        long deadline = System.nanoTime() + 1_000_000_000;
        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            boolean due = System.nanoTime() - deadline > 0;
            boolean holds = condition.getAsBoolean();
            assertThat(holds || !due).as("in force after a second").isTrue();
            return holds;
        });
    }

    /** Of the one series that has this name and these tags. */
    private static double value(String scrape, String name, String... tags) {
        List<String> lines = scrape.lines()
                .filter(line -> line.matches(name + "[{ ].*") && Stream.of(tags).allMatch(line::contains))
                .toList();
        assertThat(lines).as("%s %s", name, List.of(tags)).hasSize(1);
        return Double.parseDouble(lines.get(0).replaceFirst(".* ", ""));
    }

    private static List<String> series(String scrape) {
        return scrape.lines()
                .filter(line -> line.matches("(sluice|resilience4j|gateway)_.*"))
                .map(line -> line.replaceFirst(" \\S+$", ""))
                .sorted()
                .toList();
    }
}
