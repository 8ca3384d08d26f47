package dev.sluice.neighbours.resilience4j;

import static dev.sluice.neighbours.resilience4j.Calls.NEVER;
import static dev.sluice.neighbours.resilience4j.Calls.refusal;
import static dev.sluice.neighbours.resilience4j.Calls.untilOpen;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.ResponseEntity;
import org.springframework.util.function.SingletonSupplier;

/** What {@code resilience4j.circuitbreaker} says applies to Sluice's breakers, with the Boot binding and without it. */
class PropertiesIT {

    private static final String LINE = System.getProperty("line");

    private static final String PROPERTIES = """
            configs.default.slidingWindowSize=10
            configs.default.recordExceptions=java.io.IOException
            instances.predicate.baseConfig=default
            instances.predicate.recordFailurePredicate=%1$s$IsTimeout
            instances.listed.base-config=default
            instances.ignoring.sliding-window-size=3
            instances.ignoring.ignore-exception-predicate=%1$s$IsTimeout
            instances.result.sliding-window-size=3
            instances.result.record-result-predicate=%1$s$IsSoldOut
            backends.backend.sliding_window_size=4
            instances.ring.ring-buffer-size-in-closed-state=14
            configs.root.sliding-window-size=5
            configs.branch.base-config=root
            instances.chained.base-config=branch
            configs.namesake.sliding-window-size=6
            instances.other-spelling.sliding-window-size=7
            instances.fine.sliding-window-size=20
            instances.fine.failure-rate-threshold=33.125
            instances.backoff.sliding-window-size=1
            instances.backoff.permitted-number-of-calls-in-half-open-state=1
            instances.backoff.wait-duration-in-open-state=1m
            instances.backoff.enable-exponential-backoff=true
            instances.backoff.exponential-backoff-multiplier=3
            instances.backoff.exponential-max-wait-duration-in-open-state=5m
            instances.automatic.sliding-window-size=1
            instances.automatic.wait-duration-in-open-state=200
            instances.automatic.automatic-transition-from-open-to-half-open-enabled=true
            instances.automatic.register-health-indicator=true
            instances.automatic.event-consumer-buffer-size=5
            instances.automatic.writable-stack-trace-enabled=false
            instances.stated.sliding-window-size=30
            instances.stated.wait-duration-in-open-state=1h
            instances.stated.record-exceptions=java.io.IOException
            """.formatted(PropertiesIT.class.getName());

    private static final List<SingletonSupplier<App>> APPS = List.of(
            SingletonSupplier.of(() -> app(PROPERTIES).start()),
            SingletonSupplier.of(
                    () -> app(PROPERTIES).with(Library.RESILIENCE4J).start()));

    public static class IsTimeout implements Predicate<Throwable> {
        @Override
        public boolean test(Throwable exception) {
            return exception instanceof TimeoutException;
        }
    }

    public static class IsSoldOut implements Predicate<Object> {
        @Override
        public boolean test(Object result) {
            return ((String) result).equals("sold out");
        }
    }

    static class Service {

        @CircuitProtected(name = "predicate")
        public Object predicate(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "listed")
        public Object listed(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "ignoring")
        public Object ignoring(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "result")
        public Object result(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "backend")
        public Object backend(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "ring")
        public Object ring(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "chained")
        public Object chained(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "namesake")
        public Object namesake(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "otherSpelling")
        public Object otherSpelling(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "fine")
        public Object fine(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "backoff")
        public Object backoff(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "automatic")
        public Object automatic(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "stated", consecutiveFailures = 2, recordExceptions = TimeoutException.class)
        public Object stated(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }
    }

    @AfterAll
    static void stop() {
        APPS.forEach(app -> app.obtain().close());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPredicateAddsToAnInheritedList(boolean binding) {
        assertThat(untilOpen(service(binding)::predicate, new IllegalStateException()))
                .isEqualTo(NEVER);
        circuit(binding, "predicate").reset();
        assertThat(untilOpen(service(binding)::predicate, new TimeoutException()))
                .isEqualTo(10);
        circuit(binding, "predicate").reset();
        assertThat(untilOpen(service(binding)::predicate, new IOException())).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFailingStatusCountsWhateverExceptionsAreListed(boolean binding) {
        assertThat(untilOpen(
                        service(binding)::listed, ResponseEntity.status(503).build()))
                .isEqualTo(10);
    }

    /** The binding of version 1.7 knows neither key. */
    static Stream<Boolean> withNewerPredicates() {
        return LINE.equals("boot-2.7") ? Stream.of(false) : Stream.of(true, false);
    }

    @ParameterizedTest
    @MethodSource("withNewerPredicates")
    void predicatesIgnoreExceptionsAndRecordResults(boolean binding) throws Exception {
        Service service = service(binding);
        assertThat(untilOpen(service::ignoring, new TimeoutException())).isEqualTo(NEVER);
        assertThat(untilOpen(service::ignoring, new IOException())).isEqualTo(3);
        assertThat(service.result("sold out")).isEqualTo("sold out");
        assertThat(untilOpen(service::result, "sold out")).isEqualTo(2);
    }

    @Test
    void aPredicateThatThrowsBreaksNoCall() throws Exception {
        circuit(false, "result").reset();
        assertThat(service(false).result(42)).isEqualTo(42);
        assertThat(circuit(false, "result").getMetrics().getNumberOfSuccessfulCalls())
                .isOne();
        circuit(false, "result").reset();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyWayOfReachingANameApplies(boolean binding) {
        Service service = service(binding);
        assertThat(Stream.<Calls>of(service::backend, service::chained, service::namesake, service::otherSpelling)
                        .map(method -> untilOpen(method, new IOException())))
                .containsExactly(4, 5, 6, 7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theRingBufferOfVersion1IsAWindow(boolean binding) {
        boolean dropped = binding && !LINE.equals("boot-2.7");
        assertThat(untilOpen(service(binding)::ring, new IOException())).isEqualTo(dropped ? 10 : 14);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void numbersThatAreLeftOutAreResilience4jsDefaults(boolean binding) {
        assertThat(untilOpen(service(binding)::fine, new IOException())).isEqualTo(20);
        assertThat(refusal(service(binding)::fine).retryAfter()).isBetween(seconds(55), seconds(60));
        assertThat(circuit(binding, "fine").getCircuitBreakerConfig().getFailureRateThreshold())
                .isEqualTo(33.125f);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theWaitBacksOffAndRetryAfterWithIt(boolean binding) {
        for (int wait : new int[] {60, 180, 300}) {
            assertThat(untilOpen(service(binding)::backoff, new IOException())).isOne();
            assertThat(refusal(service(binding)::backoff).retryAfter()).isBetween(seconds(wait - 5), seconds(wait));
            circuit(binding, "backoff").transitionToHalfOpenState();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itTurnsHalfOpenWithoutACall(boolean binding) {
        assertThatThrownBy(() -> service(binding).automatic(new IOException())).isInstanceOf(IOException.class);
        await().atMost(seconds(3))
                .until(circuit(binding, "automatic")::getState, CircuitBreaker.State.HALF_OPEN::equals);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatSluiceStatesWinsAndTheRestIsInherited(boolean binding) {
        assertThat(untilOpen(service(binding)::stated, new IOException())).isEqualTo(NEVER);
        assertThat(untilOpen(service(binding)::stated, new TimeoutException())).isEqualTo(2);
        assertThat(refusal(service(binding)::stated).retryAfter()).isGreaterThan(Duration.ofMinutes(59));
    }

    @Test
    void anInitialStateAppliesOrStopsStartUp() {
        App.Builder builder = app("instances.fine.initial-state=metrics_only");
        if (LINE.equals("boot-4.2")) {
            try (App app = builder.start()) {
                assertThat(untilOpen(app.bean(Service.class)::fine, new IOException()))
                        .isEqualTo(NEVER);
            }
        } else {
            assertThatThrownBy(builder::start).hasStackTraceContaining("initial-state of resilience4j.circuitbreaker");
        }
    }

    @Test
    void aMissingClassStopsStartUpUnlessThatIsWaived() {
        String missing = "configs.default.ignore-exceptions=com.example.Gone,java.io.IOException\n";
        assertThatThrownBy(app(missing)::start).hasStackTraceContaining("com.example.Gone");
        try (App app = app(missing + "configs.default.ignore-class-binding-exceptions=true")
                .start()) {
            assertThat(untilOpen(app.bean(Service.class)::fine, new IOException()))
                    .isEqualTo(NEVER);
            assertThat(untilOpen(app.bean(Service.class)::fine, new TimeoutException()))
                    .isEqualTo(10);
        }
    }

    private static App.Builder app(String properties) {
        return App.withoutServer(Service.class)
                .properties(properties
                        .lines()
                        .map(line -> "resilience4j.circuitbreaker." + line)
                        .toArray(String[]::new));
    }

    private static Service service(boolean binding) {
        return APPS.get(binding ? 1 : 0).obtain().bean(Service.class);
    }

    private static CircuitBreaker circuit(boolean binding, String name) {
        return APPS.get(binding ? 1 : 0).obtain().bean(BreakerRegistry.class).all().stream()
                .filter(breaker -> breaker.name().equals(name))
                .findFirst()
                .orElseThrow()
                .circuit();
    }

    private static Duration seconds(int seconds) {
        return Duration.ofSeconds(seconds);
    }
}
