package dev.sluice.neighbours.redis;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static dev.sluice.neighbours.redis.Clients.pick;
import static dev.sluice.neighbours.redis.Clients.those;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.gateway.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.factory.AbstractGatewayFilterFactory;

/** A seeded mix of concurrent calls to two gateways on one Redis, whose route has other filters between Sluice's. */
class StagesTogetherIT {

    private static final int CALLS = 200;
    private static final int QUOTA = 50;
    private static final int PLENTY = 1000;
    private static final int MAX_TRIES = 3;
    private static final int CAP = 4 * Clients.COUNT;

    /** Ann makes more calls than her quota allows, and Bob fewer. */
    private static final List<String> USERS = List.of("ann", "ann", "ann", "ann", "bob", Users.GUEST);

    /** @param failures the tries that the upstream fails */
    record Call(int id, App gateway, String user, int failures) {

        boolean succeeds() {
            return failures < MAX_TRIES;
        }
    }

    static class Auth extends AbstractGatewayFilterFactory<Object> {
        @Override
        public GatewayFilter apply(Object config) {
            return (exchange, chain) -> {
                String user = exchange.getRequest().getHeaders().getFirst("Token");
                if (user.equals(Users.GUEST)) {
                    exchange.getResponse().setRawStatusCode(401);
                    return exchange.getResponse().setComplete();
                }
                return chain.filter(exchange.mutate()
                        .request(request -> request.header("X-User", user))
                        .build());
            };
        }
    }

    private static final RedisServer redis = RedisServer.start();

    private static final List<App> gateways = new ArrayList<>();

    @BeforeAll
    static void startTwo() {
        gateways.add(start());
        gateways.add(start());
    }

    private static App start() {
        App gateway = Routes.gateway(Auth.class)
                .with(redis)
                .properties(
                        "sluice.defaults.breaker.window=" + PLENTY,
                        "sluice.defaults.breaker.minimum-calls=" + PLENTY,
                        "sluice.limits.errors.rate=" + PLENTY + "/1h",
                        "sluice.limits.errors.paths=/shop/**",
                        "sluice.limits.errors.refund-if=status == 200",
                        "sluice.breakers.site.paths=/**")
                .start();
        gateway.bean(Routes.class)
                .add(
                        "shop",
                        filter("RateLimited", "name", "everyone", "rate", PLENTY + "/1h"),
                        "Auth",
                        filter("CircuitProtected", "name", "upstream", "maxConcurrent", String.valueOf(CAP)),
                        "Retry=" + (MAX_TRIES - 1),
                        filter("RateLimited", "name", "quota", "rate", QUOTA + "/1h", "key", "header['X-User']"));
        return gateway;
    }

    @Test
    void everyAnswerChargeAndCountIsAsTheModelSays() {
        Random random = new Random(1);
        List<Call> calls = IntStream.range(0, CALLS)
                .mapToObj(
                        id -> new Call(id, pick(random, gateways), pick(random, USERS), random.nextInt(MAX_TRIES + 1)))
                .toList();

        Map<Call, String> answers = Clients.answers(
                calls,
                call -> call.gateway.get(
                        "/shop/" + call.id, "Token", call.user, "Failures", String.valueOf(call.failures)));

        List<Call> guests = those(calls, call -> call.user.equals(Users.GUEST));
        assertThat(guests).extracting(answers::get).containsOnly("401 ");
        List<Call> admitted = those(
                calls, call -> !guests.contains(call) && !answers.get(call).startsWith("429 "));
        assertThat(admitted)
                .allSatisfy(call -> assertThat(answers.get(call)).isEqualTo(call.succeeds() ? "200 up" : "500 up"));
        assertThat(those(admitted, call -> call.user.equals("ann"))).hasSize(QUOTA);
        assertThat(admitted).containsAll(those(calls, call -> call.user.equals("bob")));
        assertThat(calls)
                .allSatisfy(call -> assertThat(call.gateway.bean(Routes.class).upstreamCalls("/shop/" + call.id))
                        .isEqualTo(admitted.contains(call) ? Math.min(call.failures + 1, MAX_TRIES) : 0));

        // A guest stays charged, while the later limit's refusal is refunded.
        Quotas.assertRemaining(gateways, "everyone", "", PLENTY - guests.size() - admitted.size());
        // The limit by path keeps one permit for each call that was refused or failed, however often it was tried.
        Quotas.assertRemaining(
                gateways,
                "errors",
                "",
                PLENTY - CALLS + those(admitted, Call::succeeds).size());
        for (String user : Set.copyOf(USERS)) {
            Quotas.assertRemaining(
                    gateways,
                    "quota",
                    user,
                    QUOTA - those(admitted, call -> call.user.equals(user)).size());
        }
        for (App gateway : gateways) {
            List<Call> own = those(admitted, call -> call.gateway.equals(gateway));
            int successes = those(own, Call::succeeds).size();
            Breakers.assertCounted(gateway, "upstream", successes, own.size() - successes);
            // The breaker by path is outside the filter that turns guests away, and a 401 is a success.
            int turnedAway = those(guests, call -> call.gateway.equals(gateway)).size();
            Breakers.assertCounted(gateway, "site", successes + turnedAway, own.size() - successes);
            assertThat(Breakers.takeFreeSlots(gateway, "upstream")).isEqualTo(CAP);
        }
    }

    @AfterAll
    static void stop() {
        gateways.forEach(App::close);
        redis.close();
    }
}
