package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallTimeoutException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.resources.LoopResources;

class ProtectedPublishersTest {

    private static final LoopResources LOOPS = LoopResources.create("loop", 1, true);
    private static final Scheduler LOOP = Schedulers.fromExecutor(LOOPS.onServer(false));
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    static class Backend {
        @CircuitProtected(name = "timed", timeout = "50ms")
        Mono<String> timed(Mono<String> answer) {
            return answer;
        }

        @CircuitProtected(name = "stream", timeout = "400ms", fallback = "spare")
        Flux<String> stream(Flux<String> answer) {
            return answer;
        }

        @CircuitProtected(name = "covered", fallback = "busy")
        Mono<String> covered(Mono<String> answer) {
            return answer;
        }

        @CircuitProtected(name = "raced", timeout = "1ms", failureRate = 100, window = "1000", minimumCalls = 1000)
        Mono<Long> raced(Duration delay) {
            return Mono.delay(delay);
        }

        Flux<String> spare(Throwable cause) {
            return Flux.just("spare", cause.getClass().getSimpleName());
        }

        Mono<String> busy() {
            return Mono.just("busy");
        }
    }

    @AfterAll
    static void stopLoop() {
        LOOPS.dispose();
    }

    static Stream<Scheduler> threads() {
        return Stream.of(LOOP, Schedulers.parallel(), Schedulers.boundedElastic());
    }

    @ParameterizedTest
    @MethodSource("threads")
    void aTimeoutCancelsTheCallAndCountsOnce(Scheduler thread) {
        with("timed", (bean, counted) -> {
            AtomicBoolean cancelled = new AtomicBoolean();
            Mono<String> call = bean.timed(Mono.<String>never().doOnCancel(() -> cancelled.set(true)));

            assertThatThrownBy(() -> call.subscribeOn(thread).block(PATIENCE)).isInstanceOf(CallTimeoutException.class);
            assertThat(cancelled).isTrue();
            assertThat(counted.getNumberOfFailedCalls()).isOne();
            assertThat(counted.getNumberOfBufferedCalls()).isOne();
        });
    }

    @ParameterizedTest
    @MethodSource("threads")
    void aCallThatHoldsItsThreadPastTheTimeoutHasTimedOut(Scheduler thread) {
        with("timed", (bean, counted) -> {
            Mono<String> busy = Mono.fromSupplier(() -> {
                long start = System.nanoTime();
                while (System.nanoTime() - start < 60_000_000) {
                    Thread.onSpinWait();
                }
                return "late";
            });

            assertThatThrownBy(() -> bean.timed(busy).subscribeOn(thread).block(PATIENCE))
                    .isInstanceOf(CallTimeoutException.class);
            assertThat(counted.getNumberOfFailedCalls()).isOne();
        });
    }

    @Test
    void aRequestThatTimesOutGoesOnOnItsOwnLoop() {
        with(
                "timed",
                (bean, counted) -> assertThat(bean.timed(Mono.never())
                                .onErrorResume(
                                        late -> Mono.just(Thread.currentThread().getName()))
                                .subscribeOn(LOOP)
                                .block(PATIENCE))
                        .startsWith("loop"));
    }

    @ParameterizedTest
    @MethodSource("threads")
    void aStreamIsTimedAndAnsweredForOnlyUntilItsFirstElement(Scheduler thread) {
        with("stream", (bean, counted) -> {
            Flux<String> slowlyFailing = Flux.just("first")
                    .concatWith(Mono.delay(Duration.ofMillis(500)).then(Mono.error(new ArithmeticException())));

            assertThat(bean.stream(slowlyFailing)
                            .onErrorResume(error ->
                                    Mono.just("error " + error.getClass().getSimpleName()))
                            .subscribeOn(thread)
                            .collectList()
                            .block(PATIENCE))
                    .containsExactly("first", "error ArithmeticException");
            assertThat(bean.stream(Flux.never())
                            .subscribeOn(thread)
                            .collectList()
                            .block(PATIENCE))
                    .containsExactly("spare", "CallTimeoutException");
        });
    }

    @Test
    void aFallbackGivesNoMoreThanWasAskedFor() {
        with("stream", (bean, counted) -> {
            List<String> seen = new ArrayList<>();
            var reader = new BaseSubscriber<String>() {
                @Override
                protected void hookOnSubscribe(Subscription subscription) {}

                @Override
                protected void hookOnNext(String value) {
                    seen.add(value);
                }
            };
            bean.stream(Flux.error(new ArithmeticException())).subscribe(reader);
            assertThat(seen).isEmpty();

            reader.request(1);
            assertThat(seen).containsExactly("spare");
        });
    }

    @Test
    void theCallSeesItsSubscribersContextAndCancellation() {
        with("covered", (bean, counted) -> {
            assertThat(bean.covered(Mono.deferContextual(context -> Mono.just(context.<String>get("word"))))
                            .contextWrite(context -> context.put("word", "hello"))
                            .block(PATIENCE))
                    .isEqualTo("hello");

            Sinks.One<String> answer = Sinks.one();
            CompletableFuture<String> call = bean.covered(answer.asMono()).toFuture();
            assertThat(answer.currentSubscriberCount()).isOne();
            call.cancel(true);
            assertThat(answer.currentSubscriberCount()).isZero();
            assertThat(counted.getNumberOfBufferedCalls()).isOne();
        });
    }

    @ParameterizedTest
    @MethodSource("threads")
    void anAnswerThatRacesItsTimeoutIsCountedAsItsCallerSawIt(Scheduler thread) {
        with("raced", (bean, counted) -> {
            List<Boolean> answered = Flux.range(0, 500)
                    .flatMap(
                            i -> bean.raced(Duration.ofNanos(4000L * i))
                                    .map(tick -> true)
                                    .onErrorReturn(CallTimeoutException.class, false)
                                    .subscribeOn(thread),
                            8)
                    .collectList()
                    .block(PATIENCE);

            assertThat(answered).hasSize(500);
            assertThat(counted.getNumberOfBufferedCalls()).isEqualTo(500);
            assertThat(answered).filteredOn(Boolean::booleanValue).hasSize(counted.getNumberOfSuccessfulCalls());
        });
    }

    private static void with(String breaker, BiConsumer<Backend, CircuitBreaker.Metrics> test) {
        Applications.with(Backend.class)
                .run(context -> test.accept(
                        context.getBean(Backend.class),
                        context.getBean(BreakerRegistry.class).all().stream()
                                .filter(candidate -> candidate.name().equals(breaker))
                                .findFirst()
                                .orElseThrow()
                                .circuit()
                                .getMetrics()));
    }
}
