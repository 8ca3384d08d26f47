package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.store.TestClock;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Waiting as an application meets it. {@code WaitingRoomTest} has the timing. */
class WaitingCallsTest {
    static class Service {
        @RateLimited(name = "slow", rate = "1/1h", key = "#user", maxWait = "1000h")
        Mono<String> slow(String user) {
            return Mono.just(user);
        }

        @RateLimited(rate = "1/50ms", key = "#user", maxWait = "10s")
        Mono<String> quick(String user) {
            return Mono.just(user);
        }

        @RateLimited(algo = Algorithm.TOKEN_BUCKET, rate = "200/s", burst = 1, maxWait = "1m")
        Mono<Integer> numbered(int call) {
            return Mono.just(call);
        }

        @RateLimited(algo = Algorithm.LEAKY_BUCKET, rate = "1000/s", burst = 2, blockFor = "1h")
        Mono<String> paced() {
            return Mono.just("ok");
        }

        @RateLimited(rate = "1/100ms", blockFor = "1h", maxWait = "10h", refundIf = "status < 400")
        Mono<String> login(Mono<String> result) {
            return result;
        }

        @RateLimited(name = "plans", rate = "1/1h", tier = "#plan")
        Mono<String> planned(Mono<String> plan) {
            return Mono.just("ok");
        }
    }

    private final ApplicationContextRunner application = Applications.with(Service.class);

    @Test
    void aNewcomerDoesNotOvertakeThoseWhoWait() {
        application.withBean(Clock.class, TestClock::new).run(context -> {
            Service service = context.getBean(Service.class);
            TestClock clock = (TestClock) context.getBean(Clock.class);
            service.numbered(0).block();
            CompletableFuture<Integer> waiting = service.numbered(1).toFuture();
            clock.advance(Duration.ofSeconds(1));
            CompletableFuture<Integer> newcomer = service.numbered(2).toFuture();
            assertThat(CompletableFuture.anyOf(waiting, newcomer).join()).isEqualTo(1);
            newcomer.cancel(false);
        });
    }

    @Test
    void oneKeyCannotTakeEverySeat() {
        application.withPropertyValues("sluice.waiting.max-calls=50").run(context -> {
            Service service = context.getBean(Service.class);
            var flood = Flux.range(0, 55)
                    .flatMap(i -> service.slow("flooder").onErrorComplete())
                    .subscribe();
            assertThat(Flux.range(0, 3)
                            .flatMap(i -> service.quick("ann"))
                            .collectList()
                            .block())
                    .hasSize(3);
            flood.dispose();
        });
    }

    @Test
    void aBlockedCallerOfALeakyBucketIsRefusedAtOnce() {
        application.withBean(Clock.class, TestClock::new).run(context -> {
            Service service = context.getBean(Service.class);
            assertThat(Applications.passed(2, service.paced()::block)).isEqualTo(2);
            ((TestClock) context.getBean(Clock.class)).advance(Duration.ofSeconds(1));
            assertThat(service.paced().toFuture()).isCompletedExceptionally();
        });
    }

    @Test
    void callsThatAreWaitingWhenABlockStartsAreAllRefused() {
        application.withBean(Clock.class, TestClock::new).run(context -> {
            Service service = context.getBean(Service.class);
            CompletableFuture<String> running = new CompletableFuture<>();
            service.login(Mono.fromFuture(running)).onErrorComplete().subscribe();
            List<CompletableFuture<String>> waiting = Stream.generate(
                            () -> service.login(Mono.just("ok")).toFuture())
                    .limit(3)
                    .toList();
            running.completeExceptionally(new IllegalStateException("wrong password"));
            assertThat(waiting)
                    .allSatisfy(call -> assertThat(call)
                            .failsWithin(Duration.ofSeconds(5))
                            .withThrowableThat()
                            .withCauseInstanceOf(RateLimitExceededException.class));
        });
    }

    @Test
    void aTierGetsTheCallersContext() {
        application.run(context -> {
            Mono<String> call = context.getBean(Service.class)
                    .planned(Mono.deferContextual(reactor -> Mono.just(reactor.get("plan"))));
            assertThat(Applications.passed(9, call.contextWrite(reactor -> reactor.put("plan", "3/1h"))::block))
                    .isEqualTo(3);
        });
    }

    @Test
    void aTierThatNeverComesIsCancelledAndGivesThePlainRateButNoBlock() {
        application.withPropertyValues("sluice.limits.plans.block-for=1d").run(context -> {
            CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
            Mono<String> call = context.getBean(Service.class)
                    .planned(Mono.<String>never().doOnCancel(() -> cancelled.complete(true)));
            assertThat(call.toFuture()).succeedsWithin(Duration.ofSeconds(5));
            assertThat(cancelled).succeedsWithin(Duration.ofSeconds(5));
            assertThat(context.getBean(Limiters.class).get("plans").peek("").remaining())
                    .isZero();
            assertThat(Applications.passed(1, context.getBean(Service.class).planned(Mono.just("9/1h"))::block))
                    .isOne();
        });
    }
}
