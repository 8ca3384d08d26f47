package dev.sluice.internal.entry.method;

import static dev.sluice.internal.entry.method.Applications.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallTimeoutException;
import dev.sluice.CircuitOpenException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.engine.Throwables;
import java.io.EOFException;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.Lifecycle;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class EntryPointsTest {

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimited(rate = "2/1h")
    @interface Scarce {}

    interface Catalogue {
        @RateLimited(rate = "3/1h", key = "#p0")
        String find(String id);
    }

    static class Books implements Catalogue {
        @Override
        public String find(String id) {
            return id;
        }

        @Scarce
        public void composed() {}
    }

    @RateLimited(rate = "2/1h", fallback = "closed")
    public static class Counter implements Lifecycle {
        public String first() {
            return "ok";
        }

        @RateLimited(rate = "1/1d")
        public String second() {
            return "ok";
        }

        public String closed() {
            return "closed";
        }

        @Override
        public void start() {}

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }
    }

    static class Slow {
        @RateLimited(rate = "4/1h")
        @CircuitProtected(
                consecutiveFailures = 2,
                openFor = "1h",
                timeout = "50ms",
                recordExceptions = IOException.class)
        CompletionStage<String> stage(CompletableFuture<String> answer) {
            return answer;
        }

        @CircuitProtected(
                consecutiveFailures = 2,
                openFor = "1h",
                timeout = "50ms",
                fallback = "canned",
                ignoreExceptions = NoSuchElementException.class)
        Flux<String> stream(Flux<String> answer) {
            return answer;
        }

        @CircuitProtected(window = "2", slowCall = "5ms", openFor = "1h")
        Mono<Long> slow() {
            return Mono.delay(Duration.ofMillis(10));
        }

        Flux<String> canned(Throwable cause) {
            return Flux.just(cause.getClass().getSimpleName());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterfacesAnnotationAppliesBehindEitherKindOfProxy(boolean subclass) {
        Applications.with(Books.class)
                .withPropertyValues("spring.aop.proxy-target-class=" + subclass)
                .run(context -> assertThat(
                                passed(5, () -> context.getBean(Catalogue.class).find("a")))
                        .isEqualTo(3));
    }

    @Test
    void aComposedAnnotationApplies() {
        Applications.with(Books.class)
                .run(context -> assertThat(passed(5, context.getBean(Books.class)::composed))
                        .isEqualTo(2));
    }

    @Test
    void aClassCoversEachMethodButItsLifecycleAndFallbacks() {
        Applications.with(Counter.class).run(context -> {
            Counter bean = context.getBean(Counter.class);
            assertThat(Stream.generate(bean::first).limit(3)).containsExactly("ok", "ok", "closed");
            assertThat(passed(3, bean::second)).isEqualTo(1);
            assertThat(passed(5, bean::start) + passed(5, bean::closed) + passed(5, bean::isRunning))
                    .isEqualTo(15);
        });
    }

    @Test
    void aStageTimesOutAndCountsOnlyWhatIsRecorded() {
        Applications.with(Slow.class).run(context -> {
            Slow bean = context.getBean(Slow.class);
            CompletableFuture<String> hanging = new CompletableFuture<>();
            List<Class<?>> failures = Stream.of(
                            CompletableFuture.<String>failedFuture(new IllegalStateException()),
                            hanging,
                            CompletableFuture.<String>failedFuture(new IOException()),
                            CompletableFuture.completedFuture("ok"),
                            CompletableFuture.completedFuture("ok"))
                    .<Class<?>>map(answer -> bean.stage(answer)
                            .handle((value, e) -> Throwables.futureCause(e).getClass())
                            .toCompletableFuture()
                            .join())
                    .toList();
            assertThat(failures)
                    .containsExactly(
                            IllegalStateException.class,
                            CallTimeoutException.class,
                            IOException.class,
                            CircuitOpenException.class,
                            CircuitOpenException.class);
            assertThat(hanging).as("others may share it").isNotDone();
        });
    }

    @Test
    void aStreamsTimeoutAndFallbackEndAtItsFirstElement() {
        Applications.with(Slow.class).run(context -> {
            Function<Flux<String>, List<String>> read = answer -> context.getBean(Slow.class).stream(answer)
                    .onErrorReturn("error")
                    .collectList()
                    .block();
            assertThat(read.apply(Flux.just("a").concatWith(Mono.just("b").delayElement(Duration.ofMillis(120)))))
                    .containsExactly("a", "b");
            assertThat(read.apply(Flux.never())).containsExactly("CallTimeoutException");
            assertThat(read.apply(Flux.error(new NoSuchElementException()))).containsExactly("error");
            assertThat(read.apply(Flux.just("a").concatWith(Mono.error(new IOException()))))
                    .containsExactly("a", "error");
            assertThat(read.apply(Flux.just("a"))).containsExactly("CircuitOpenException");
        });
    }

    @Test
    void slowCallsOpenTheBreaker() {
        Applications.with(Slow.class)
                .run(context -> assertThat(passed(4, context.getBean(Slow.class).slow()::block))
                        .isEqualTo(2));
    }

    static class Plain {
        @CircuitProtected
        void call(Exception failure) throws Exception {
            throw failure;
        }
    }

    @Test
    void anExistingResilience4jBlockTakesEffect() {
        String block = "resilience4j.circuitbreaker.configs.default.";
        Applications.with(Plain.class)
                .withPropertyValues(
                        block + "slidingWindowSize=4",
                        block + "minimumNumberOfCalls=100",
                        block + "failureRateThreshold=75",
                        block + "waitDurationInOpenState=60000",
                        block + "registerHealthIndicator=true",
                        block + "recordExceptions[0]=java.io.IOException",
                        block + "ignoreExceptions[0]=java.io.EOFException")
                .run(context -> {
                    Plain bean = context.getBean(Plain.class);
                    for (Exception failure : List.of(
                            new IOException(),
                            new EOFException(),
                            new TimeoutException(),
                            new IOException(),
                            new IOException())) {
                        assertThatThrownBy(() -> bean.call(failure)).isSameAs(failure);
                    }
                    assertThatThrownBy(() -> bean.call(new IOException()))
                            .isInstanceOfSatisfying(
                                    CircuitOpenException.class,
                                    e -> assertThat(e.retryAfter()).isGreaterThan(Duration.ofSeconds(50)));
                });
    }
}
