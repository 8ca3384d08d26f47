package dev.sluice.neighbours.resilience4j;

import static dev.sluice.neighbours.resilience4j.Calls.NEVER;
import static dev.sluice.neighbours.resilience4j.Calls.refusal;
import static dev.sluice.neighbours.resilience4j.Calls.untilOpen;
import static io.github.resilience4j.circuitbreaker.CircuitBreaker.State.CLOSED;
import static io.github.resilience4j.circuitbreaker.CircuitBreaker.State.OPEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.common.circuitbreaker.configuration.CircuitBreakerConfigCustomizer;
import io.github.resilience4j.core.registry.EntryAddedEvent;
import io.github.resilience4j.core.registry.EntryRemovedEvent;
import io.github.resilience4j.core.registry.EntryReplacedEvent;
import io.github.resilience4j.core.registry.RegistryEventConsumer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.annotation.Bean;
import org.springframework.test.util.ReflectionTestUtils;

/** Code that still uses Resilience4j keeps working when Sluice uses a breaker of the same name. */
class SharedNamesIT {

    private static final String PREFIX = "resilience4j.circuitbreaker.";

    private static App app;
    private static Service service;

    static class Service {

        @CircuitProtected(name = "stock")
        public Object stock(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "custom")
        public Object custom(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "own")
        public Object own(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "watched", consecutiveFailures = 2)
        public Object watched(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "healthy", openFor = "1h")
        public Object healthy(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "held", consecutiveFailures = 2)
        public Object held(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker(name = "stock")
        public Object notMoved(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }
    }

    /** Takes breakers from the registry before Sluice does. */
    static class Holder {
        final List<String> heard = new CopyOnWriteArrayList<>();
        final CircuitBreaker held;

        Holder(CircuitBreakerRegistry registry) {
            held = registry.circuitBreaker("held");
            registry.circuitBreaker("watched")
                    .getEventPublisher()
                    .onError(event -> heard.add(event.getThrowable().getMessage()));
        }
    }

    static class Subscriber implements RegistryEventConsumer<CircuitBreaker> {
        final List<String> opened = new CopyOnWriteArrayList<>();

        @Override
        public void onEntryAddedEvent(EntryAddedEvent<CircuitBreaker> added) {
            added.getAddedEntry()
                    .getEventPublisher()
                    .onStateTransition(event -> opened.add(event.getCircuitBreakerName()));
        }

        @Override
        public void onEntryRemovedEvent(EntryRemovedEvent<CircuitBreaker> removed) {}

        @Override
        public void onEntryReplacedEvent(EntryReplacedEvent<CircuitBreaker> replaced) {}
    }

    static class Customizers {
        @Bean
        CircuitBreakerConfigCustomizer custom() {
            return CircuitBreakerConfigCustomizer.of(
                    "custom", config -> config.slidingWindowSize(3).recordResult("sold out"::equals));
        }
    }

    static class OwnRegistry {
        @Bean
        CircuitBreakerRegistry circuitBreakerRegistry() {
            return CircuitBreakerRegistry.of(CircuitBreakerConfig.custom()
                    .slidingWindowSize(7)
                    .ignoreExceptions(TimeoutException.class)
                    .build());
        }
    }

    @BeforeAll
    static void start() {
        app = builder(Holder.class, Subscriber.class, Customizers.class)
                .with(Library.RESILIENCE4J, Library.ACTUATOR)
                .start();
        service = app.bean(Service.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void theMethodThatHasNotMovedKeepsItsSettingsAndSharesTheState() {
        assertThat(untilOpen(service::notMoved, new TimeoutException())).isEqualTo(NEVER);
        assertThat(untilOpen(service::stock, new TimeoutException())).isEqualTo(NEVER);
        assertThat(untilOpen(service::notMoved, new IOException())).isEqualTo(12);
        assertThat(refusal(service::stock).retryAfter()).isGreaterThan(Duration.ofSeconds(55));
    }

    @Test
    void aCustomizerApplies() {
        assertThat(untilOpen(service::custom, "sold out")).isEqualTo(3);
    }

    @Test
    void aRegistryThatIsConfiguredInCodeApplies() {
        try (App own = builder(OwnRegistry.class).with(Library.RESILIENCE4J).start()) {
            assertThat(untilOpen(own.bean(Service.class)::own, new TimeoutException()))
                    .isEqualTo(NEVER);
            assertThat(untilOpen(own.bean(Service.class)::own, new IOException()))
                    .isEqualTo(7);
        }
    }

    @Test
    void eventConsumersHearOfEachEventOnce() {
        assertThat(untilOpen(service::watched, new IOException("down"))).isEqualTo(2);
        assertThat(app.bean(Holder.class).heard).containsExactly("down", "down");
        assertThat(app.bean(Subscriber.class).opened).containsOnlyOnce("watched");
    }

    @Test
    void aBreakerThatCodeHoldsIsTheOneThatOpens() {
        assertThat(untilOpen(service::held, new IOException())).isEqualTo(2);
        assertThat(app.bean(Holder.class).held.getState()).isEqualTo(OPEN);
    }

    @Test
    void theHealthIndicatorSeesItOpenAndChangesNoNumber() {
        assertThat(untilOpen(service::healthy, new IOException())).isEqualTo(10);
        Object health =
                ReflectionTestUtils.invokeMethod(app.context.getBean("circuitBreakersHealthIndicator"), "health");
        assertThat(health).asString().contains("healthy=CIRCUIT_OPEN");
    }

    @Test
    void aRefreshAppliesChangesAndKeepsTheRest() {
        try (App live = builder().with(Library.RESILIENCE4J).start()) {
            Service service = live.bean(Service.class);
            refresh(live, PREFIX + "instances.stock.sliding-window-size=15");
            assertThat(untilOpen(service::notMoved, new TimeoutException())).isEqualTo(NEVER);
            assertThat(untilOpen(service::stock, new IOException())).isEqualTo(15);

            // Without the refresh of the scope, the registry stays as it was.
            change(live, PREFIX + "instances.stock.wait-duration-in-open-state=10m");
            assertThat(refusal(service::stock).retryAfter()).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));

            refresh(live, "sluice.breakers.stock.open-for=1h");
            assertThat(refusal(service::stock).retryAfter()).isGreaterThan(Duration.ofMinutes(59));
        }
    }

    @Test
    void aBreakerThatSluiceStopsUsingHasItsOwnSettingsAgain() {
        try (App live = builder()
                .with(Library.RESILIENCE4J)
                .properties("sluice.breakers.stock.consecutive-failures=2")
                .start()) {
            Service service = live.bean(Service.class);
            assertThat(untilOpen(service::notMoved, new IOException())).isEqualTo(2);

            change(live, "sluice.breakers.stock.enabled=false");
            assertThat(live.bean(CircuitBreakerRegistry.class)
                            .circuitBreaker("stock")
                            .getState())
                    .isEqualTo(CLOSED);
            assertThat(untilOpen(service::notMoved, new TimeoutException())).isEqualTo(NEVER);
            assertThat(untilOpen(service::notMoved, new IOException())).isEqualTo(12);
        }
    }

    static void refresh(App app, String property) {
        change(app, property);
        app.bean(RefreshScope.class).refreshAll();
    }

    private static void change(App app, String property) {
        TestPropertyValues.of(property).applyTo(app.context);
        app.context.publishEvent(new EnvironmentChangeEvent(app.context, Set.of(property.split("=", 2)[0])));
    }

    private static App.Builder builder(Class<?>... beans) {
        return App.withoutServer(Stream.concat(Stream.of(Service.class), Stream.of(beans))
                        .toArray(Class<?>[]::new))
                .properties(
                        "management.health.circuitbreakers.enabled=true",
                        PREFIX + "instances.stock.sliding-window-size=12",
                        PREFIX + "instances.stock.ignore-exceptions=java.util.concurrent.TimeoutException",
                        PREFIX + "instances.custom.sliding-window-size=50",
                        PREFIX + "instances.watched.event-consumer-buffer-size=5",
                        PREFIX + "instances.healthy.register-health-indicator=true");
    }
}
