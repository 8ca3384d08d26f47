package dev.sluice.internal.redis.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.CircuitOpenException;
import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.internal.ops.actuator.SluiceEndpoint;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.client.codec.StringCodec;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ClassPathResource;

/** What commit 7518973 left in Redis is read whole. {@code stored.tsv} tells what its callers and operators did. */
class StoredStateTest {

    private static final Instant NOW = Instant.parse("2027-01-04T13:15:00Z");
    private static final Duration BLOCK = Duration.ofDays(400);

    @AutoClose
    private static final SharedRedis REDIS = new SharedRedis();

    private final ApplicationContextRunner application = REDIS.application(
                    Backend.class, Clock.fixed(NOW, ZoneOffset.UTC))
            .withPropertyValues(StoredLimits.properties());

    static class Backend {
        @CircuitProtected(name = "timed")
        public void timed() {}

        @CircuitProtected(name = "held")
        public void held() {}

        @CircuitProtected(name = "voted", consecutiveFailures = 1, openFor = "1h")
        public void voted() {}

        @CircuitProtected(name = "closed", consecutiveFailures = 1, openFor = "1h")
        public void closed() {
            throw new IllegalStateException();
        }
    }

    @BeforeEach
    void load() throws IOException {
        REDIS.server.cli("FLUSHALL");
        String fixture = new ClassPathResource("stored.tsv", getClass()).getContentAsString(UTF_8);
        Map<String, String> sharedMap = new HashMap<>();
        for (String line : fixture.lines().filter(text -> !text.startsWith("#")).toList()) {
            String[] parts = line.split("\t", -1);
            if (parts.length == 2) {
                sharedMap.put(parts[0], parts[1]);
            } else {
                Duration life = Duration.ofMillis(Long.parseLong(parts[1]));
                REDIS.client.getBucket(parts[0]).set(HexFormat.of().parseHex(parts[2]), life);
            }
        }
        REDIS.client.getMap(SharedRedis.PREFIX + "board", StringCodec.INSTANCE).putAll(sharedMap);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # limit, Ann's permits left, when a call that costs 30 fits
            token,   24, 2027-01-04T19:00:00Z
            leaky,   24, 2027-01-04T19:00:00Z
            warming,  3, 2027-01-04T23:20:00Z
            sliding, 23, 2027-01-05T18:30:00Z
            fixed,   23, 2027-01-04T18:00:00Z
            day,     23, 2027-01-04T23:00:00Z
            week,    23, 2027-01-11T00:00:00Z
            month,   23, 2027-02-01T00:00:00Z
            year,    23, 2028-01-01T00:00:00Z
            """)
    void usageStrikesAndBlocks(String name, long left, Instant whole) {
        application.run(context -> {
            Limiter blocking = limiter(context, name + "-blocking");
            for (Limiter limiter : List.of(limiter(context, name), blocking)) {
                assertThat(StoredLimits.withoutUsage(limiter.tryAcquire("ann", 30)))
                        .isEqualTo(new Decision(false, left, Duration.between(NOW, whole)));
            }

            Decision blocked = new Decision(false, 0, BLOCK.minusMinutes(75));
            assertThat(StoredLimits.withoutUsage(blocking.peek("bob"))).isEqualTo(blocked);
            assertThat(StoredLimits.withoutUsage(blocking.tryAcquire("bob"))).isEqualTo(blocked);
            blocking.reset("bob");
            assertThat(blocking.tryAcquire("bob").allowed()).isTrue();

            // Too few for a block, but for the strikes that she has.
            blocking.adjust("ann", 24);
            assertThat(StoredLimits.withoutUsage(blocking.peek("ann"))).isEqualTo(new Decision(false, 0, BLOCK));
        });
    }

    @Test
    void debtsTiersAndTheQuotaWithoutAKey() {
        application.run(context -> {
            Limiter token = limiter(context, "token");
            Limiter sliding = limiter(context, "sliding");

            assertThat(StoredLimits.withoutUsage(token.peek("cat")))
                    .isEqualTo(new Decision(false, 0, Duration.parse("PT9H45M")));
            assertThat(token.peek("").remaining()).isEqualTo(26);
            assertThat(token.tier("vip").peek("vip").remaining()).isEqualTo(212);
            assertThat(sliding.tier("vip").peek("vip").remaining()).isEqualTo(200);
            // Her first charge ends half an hour before her second.
            assertThat(sliding.tryAcquire("ann", 26).retryAfter()).isEqualTo(Duration.parse("PT28H45M"));
        });
    }

    @Test
    void overridesOfALimitAndOfAKey() {
        application.run(context -> {
            Limiter orders = limiter(context, "orders");

            assertThat(orders.tryAcquire("bob", 8).allowed()).isTrue();
            assertThat(StoredLimits.withoutUsage(orders.peek("bob")))
                    .isEqualTo(new Decision(false, 0, Duration.ofMinutes(12)));
            assertThat(orders.peek("ann").remaining()).isEqualTo(50);
            assertThat(entry(context, "limits", "orders").get("overrides"))
                    .map(StoredStateTest::describe)
                    .containsExactly(
                            "5/1h, burst 8 by Olga Ops until 2027-01-04T14:00:00Z",
                            "50/1h by Olga Ops until 2027-01-04T15:00:00Z");
            assertThat(overview(context).get("strayOrders"))
                    .map(JsonNode::asText)
                    .containsExactly("rate removed *");
        });
    }

    @ParameterizedTest
    @CsvSource({"yearly-fixed, 2", "yearly-sliding, 7"})
    void anOverrideStoredAsTwelveMonthsAndTheUsageUnderIt(String name, long left) {
        application.run(context -> {
            assertThat(limiter(context, name).peek("bob").remaining()).isEqualTo(12);
            assertThat(limiter(context, name).peek("ann").remaining()).isEqualTo(left);
        });
    }

    @Test
    void ordersToOpenAndAnotherInstancesVote() {
        application.run(context -> {
            Backend backend = context.getBean(Backend.class);

            assertThatThrownBy(backend::timed).isInstanceOf(CircuitOpenException.class);
            assertThatThrownBy(backend::held).isInstanceOf(CircuitOpenException.class);
            assertThatThrownBy(backend::voted).isInstanceOf(CircuitOpenException.class);
            assertThat(Stream.of("timed", "held"))
                    .map(name -> describe(entry(context, "breakers", name).get("forced")))
                    .containsExactly(
                            "open by Olga Ops until 2027-01-04T14:00:00Z",
                            "open by Olga Ops until 2127-01-05T12:00:00Z");
        });
    }

    @Test
    void anOrderToClose() {
        // The breaker must be open before the order arrives.
        REDIS.server.cli("FLUSHALL");
        application.run(context -> {
            Backend backend = context.getBean(Backend.class);
            assertThatIllegalStateException().isThrownBy(backend::closed);
            assertThatThrownBy(backend::closed).isInstanceOf(CircuitOpenException.class);

            load();

            await().untilAsserted(() -> assertThatIllegalStateException().isThrownBy(backend::closed));
        });
    }

    private static Limiter limiter(ApplicationContext context, String name) {
        return context.getBean(Limiters.class).get(name);
    }

    /** As the endpoint's clients see it. */
    private static JsonNode overview(ApplicationContext context) {
        return new ObjectMapper()
                .valueToTree(context.getBean(SluiceEndpoint.class).overview());
    }

    private static JsonNode entry(ApplicationContext context, String list, String name) {
        return overview(context)
                .get(list)
                .valueStream()
                .filter(entry -> entry.get("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static String describe(JsonNode order) {
        return order.get("value").asText() + " by " + order.get("by").asText() + " until "
                + order.get("until").asText();
    }
}
