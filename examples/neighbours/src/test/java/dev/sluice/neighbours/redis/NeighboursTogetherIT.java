package dev.sluice.neighbours.redis;

import static dev.sluice.neighbours.redis.Clients.pick;
import static dev.sluice.neighbours.redis.Clients.those;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import dev.sluice.neighbours.Transactions;
import feign.FeignException;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.schedulers.Schedulers;
import io.smallrye.mutiny.Uni;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.openfeign.EnableFeignClients;
import org.springframework.cloud.openfeign.FeignClient;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.http.ResponseEntity;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * A seeded mix of concurrent calls to two instances on one Redis, through method security, {@code @Async}, RxJava, Mutiny,
 * retries, transactions, Feign and an advice. Which of a user's calls meet the limit depends on timing, so the model takes
 * that from the answers. Everything else follows from it exactly.
 */
class NeighboursTogetherIT {

    private static final int CALLS = 300;
    private static final int QUOTA = 60;
    private static final int PLENTY = 1000;

    /** Above the number of clients, since a call can keep its slot a moment longer than its client waits. */
    private static final int CAP = 4 * Clients.COUNT;

    /** Ann makes more calls than her quota allows, and Bob fewer. */
    private static final List<String> USERS = List.of("ann", "ann", "ann", "ann", "bob", Users.GUEST);

    enum Style {
        RETRIED(3),
        ASYNC(1),
        RXJAVA(2),
        MUTINY(1);

        final int maxTries;

        Style(int maxTries) {
            this.maxTries = maxTries;
        }
    }

    /** How the partner answers a call's tries. */
    enum Item {
        FOUND,
        FOUND_AT_SECOND_TRY,
        UNKNOWN,
        DOWN;

        int status(int tryNumber) {
            return switch (this) {
                case FOUND -> 200;
                case FOUND_AT_SECOND_TRY -> tryNumber == 1 ? 500 : 200;
                case UNKNOWN -> 404;
                case DOWN -> 500;
            };
        }
    }

    record Call(int id, App instance, String user, Style style, Item item) {

        /** The partner's statuses, if the call is admitted. */
        List<Integer> tries() {
            return IntStream.rangeClosed(1, style.maxTries)
                    .takeWhile(number -> number == 1 || item.status(number - 1) != 200)
                    .mapToObj(item::status)
                    .toList();
        }

        int lastStatus() {
            return item.status(tries().size());
        }

        String answerIfAdmitted() {
            return switch (lastStatus()) {
                case 200 -> "200 fresh";
                case 404 -> "404 unknown";
                default -> "200 stale";
            };
        }
    }

    @FeignClient(name = "partner", url = "${partner}")
    @RateLimited(name = "partner", rate = PLENTY + "/1h")
    @CircuitProtected(name = "partner", maxConcurrent = CAP)
    interface Partner {
        @GetMapping("/{item}/{id}")
        String find(@PathVariable("item") Item item, @PathVariable("id") int id);
    }

    static class Unknown extends RuntimeException {}

    @Retention(RetentionPolicy.RUNTIME)
    @PreAuthorize("hasRole('BUYER')")
    @RateLimited(name = "billed", rate = PLENTY + "/1h", key = "user", refundIf = "#exception != null")
    @interface ForBuyers {}

    static class Catalogue {
        @Autowired
        Partner partner;

        @ForBuyers
        @Retryable(maxAttempts = 3, backoff = @Backoff(delay = 1))
        @RateLimited(name = "quota", rate = QUOTA + "/1h", key = "user", fallback = "limited")
        @CircuitProtected(name = "retried", maxConcurrent = CAP, fallback = "stale")
        public String retried(Item item, int id) {
            return find(item, id);
        }

        @ForBuyers
        @Async
        @Transactional
        @RateLimited(name = "quota", key = "user", fallback = "limitedFuture")
        @CircuitProtected(name = "async", maxConcurrent = CAP, fallback = "staleFuture")
        public CompletableFuture<String> async(Item item, int id) {
            return completedFuture(find(item, id));
        }

        @ForBuyers
        @RateLimited(name = "quota", key = "user", fallback = "limitedSingle")
        @CircuitProtected(name = "rxjava", maxConcurrent = CAP, fallback = "staleSingle")
        public Single<String> rxJava(Item item, int id) {
            return Single.fromCallable(() -> find(item, id)).retry(1).subscribeOn(Schedulers.io());
        }

        @ForBuyers
        @RateLimited(name = "quota", key = "user", fallback = "limitedUni")
        @CircuitProtected(name = "mutiny", maxConcurrent = CAP, fallback = "staleUni")
        public Uni<String> mutiny(Item item, int id) {
            return Uni.createFrom().item(() -> find(item, id));
        }

        private String find(Item item, int id) {
            try {
                return partner.find(item, id);
            } catch (FeignException.NotFound e) {
                throw new Unknown();
            }
        }

        String limited() {
            return "limited";
        }

        CompletableFuture<String> limitedFuture() {
            return completedFuture(limited());
        }

        Single<String> limitedSingle() {
            return Single.just(limited());
        }

        Uni<String> limitedUni() {
            return Uni.createFrom().item(limited());
        }

        String stale() {
            return "stale";
        }

        CompletableFuture<String> staleFuture() {
            return completedFuture(stale());
        }

        Single<String> staleSingle() {
            return Single.just(stale());
        }

        Uni<String> staleUni() {
            return Uni.createFrom().item(stale());
        }
    }

    @RestController
    static class Api {
        @Autowired
        Catalogue catalogue;

        @GetMapping("/{style}/{item}/{id}")
        public Object find(@PathVariable Style style, @PathVariable Item item, @PathVariable int id) {
            return switch (style) {
                case RETRIED -> catalogue.retried(item, id);
                case ASYNC -> catalogue.async(item, id);
                case RXJAVA -> catalogue.rxJava(item, id);
                case MUTINY -> catalogue.mutiny(item, id);
            };
        }
    }

    @RestControllerAdvice
    static class Advice {
        @ExceptionHandler
        ResponseEntity<String> notFound(Unknown unknown) {
            return ResponseEntity.status(404).body("unknown");
        }
    }

    @EnableAsync
    @EnableRetry
    @EnableMethodSecurity
    @EnableTransactionManagement
    @EnableFeignClients(clients = Partner.class)
    static class Enabled {
        @Bean
        TaskDecorator userOnExecutor() {
            return DelegatingSecurityContextRunnable::new;
        }
    }

    private static final Map<Integer, Integer> triesById = new ConcurrentHashMap<>();

    private static final DisposableServer partner = HttpServer.create()
            .host("127.0.0.1")
            .route(routes -> routes.get("/{item}/{id}", (request, response) -> {
                int tryNumber = triesById.merge(Integer.valueOf(request.param("id")), 1, Integer::sum);
                return response.status(Item.valueOf(request.param("item")).status(tryNumber))
                        .sendString(Mono.just("fresh"));
            }))
            .bindNow();

    private static final RedisServer redis = RedisServer.start();

    private static final List<App> instances = new ArrayList<>();

    @BeforeAll
    static void startTwo() {
        instances.add(start());
        instances.add(start());
    }

    private static App start() {
        return App.on(
                        Server.TOMCAT,
                        Catalogue.class,
                        Api.class,
                        Advice.class,
                        Enabled.class,
                        Users.class,
                        Transactions.class)
                .with(redis)
                .with(Library.SECURITY, Library.FEIGN)
                .properties(
                        "partner=http://127.0.0.1:" + partner.port(),
                        "sluice.defaults.breaker.window=" + PLENTY,
                        "sluice.defaults.breaker.minimum-calls=" + PLENTY)
                .start();
    }

    @Test
    void everyAnswerChargeAndCountIsAsTheModelSays() {
        Random random = new Random(1);
        List<Call> calls = IntStream.range(0, CALLS)
                .mapToObj(id -> new Call(
                        id,
                        pick(random, instances),
                        pick(random, USERS),
                        pick(random, List.of(Style.values())),
                        pick(random, List.of(Item.values()))))
                .toList();

        Map<Call, String> answers = Clients.answers(
                calls,
                call -> call.instance.get(
                        "/" + call.style + "/" + call.item + "/" + call.id, "Authorization", Users.basic(call.user)));

        List<Call> guests = those(calls, call -> call.user.equals(Users.GUEST));
        assertThat(guests)
                .isNotEmpty()
                .allSatisfy(call ->
                        assertThat(answers.get(call)).startsWith("403 ").doesNotContain("fresh", "stale", "limited"));
        List<Call> admitted = those(
                calls, call -> !guests.contains(call) && !answers.get(call).equals("200 limited"));
        assertThat(admitted).allSatisfy(call -> assertThat(answers.get(call)).isEqualTo(call.answerIfAdmitted()));
        assertThat(those(admitted, call -> call.user.equals("ann"))).hasSize(QUOTA);
        assertThat(admitted).containsAll(those(calls, call -> call.user.equals("bob")));

        assertCharges(admitted);
        instances.forEach(instance -> assertCounts(instance, those(admitted, call -> call.instance.equals(instance))));
    }

    private static void assertCharges(List<Call> admitted) {
        for (String user : Set.copyOf(USERS)) {
            List<Call> own = those(admitted, call -> call.user.equals(user));
            Quotas.assertRemaining(instances, "quota", user, QUOTA - own.size());
            Quotas.assertRemaining(
                    instances,
                    "billed",
                    user,
                    PLENTY - those(own, call -> call.lastStatus() == 200).size());
        }
        assertThat(triesById)
                .isEqualTo(admitted.stream()
                        .collect(toMap(Call::id, call -> call.tries().size())));
        Quotas.assertRemaining(
                instances, "partner", "", PLENTY - tries(admitted).size());
    }

    private static void assertCounts(App instance, List<Call> admitted) {
        assertBreaker(instance, "partner", tries(admitted));
        for (Style style : Style.values()) {
            assertBreaker(instance, style.name().toLowerCase(Locale.ROOT), lastStatuses(admitted, style));
        }
        assertThat(instance.bean(Transactions.class).events)
                .containsExactlyInAnyOrderElementsOf(lastStatuses(admitted, Style.ASYNC).stream()
                        .flatMap(status -> Stream.of("begin", status == 200 ? "commit" : "rollback"))
                        .toList());
    }

    private static void assertBreaker(App instance, String name, List<Integer> statuses) {
        int failures = Collections.frequency(statuses, 500);
        Breakers.assertCounted(instance, name, statuses.size() - failures, failures);
        assertThat(Breakers.takeFreeSlots(instance, name))
                .as("free slots of " + name)
                .isEqualTo(CAP);
    }

    private static List<Integer> tries(List<Call> calls) {
        return calls.stream().flatMap(call -> call.tries().stream()).toList();
    }

    private static List<Integer> lastStatuses(List<Call> calls, Style style) {
        return calls.stream()
                .filter(call -> call.style == style)
                .map(Call::lastStatus)
                .toList();
    }

    @AfterAll
    static void stop() {
        instances.forEach(App::close);
        partner.disposeNow();
        redis.close();
    }
}
