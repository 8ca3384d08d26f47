package dev.sluice.neighbours.resilience4j;

import static dev.sluice.neighbours.resilience4j.Calls.untilOpen;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.circuitbreaker.resilience4j.ReactiveResilience4JCircuitBreakerFactory;
import org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JCircuitBreakerFactory;
import org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JConfigBuilder;
import org.springframework.cloud.client.circuitbreaker.Customizer;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/** Spring Cloud CircuitBreaker's factories, as its auto-configuration makes them, share settings and state with Sluice. */
class SpringCloudIT {

    static class Service {
        @Autowired
        Resilience4JCircuitBreakerFactory factory;

        @CircuitProtected(name = "blocking")
        public Object blocking(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "reactive")
        public Object reactive(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "unlisted")
        public Object unlisted(Object outcome) throws Exception {
            return Calls.answer(outcome);
        }

        @CircuitProtected(name = "outer")
        public void around(RuntimeException exception) {
            factory.create("inner").run(() -> {
                throw exception;
            });
        }
    }

    static class Customizers {
        @Bean
        Customizer<Resilience4JCircuitBreakerFactory> blocking() {
            return factory -> {
                factory.configure(builder -> builder.circuitBreakerConfig(opensAfter(3)), "blocking");
                factory.configureDefault(name -> new Resilience4JConfigBuilder(name)
                        .circuitBreakerConfig(opensAfter(5))
                        .build());
            };
        }

        @Bean
        Customizer<ReactiveResilience4JCircuitBreakerFactory> reactive() {
            return factory -> factory.configure(builder -> builder.circuitBreakerConfig(opensAfter(4)), "reactive");
        }

        private static CircuitBreakerConfig opensAfter(int failures) {
            return CircuitBreakerConfig.custom()
                    .slidingWindowSize(failures)
                    .ignoreExceptions(ArithmeticException.class)
                    .build();
        }
    }

    private static final App app = App.withoutServer(Service.class, Customizers.class)
            .with(Library.RESILIENCE4J, Library.CLOUD_CIRCUIT_BREAKER)
            // Its bulkhead wraps each exception, which hides it from the factory's own lists.
            .properties("spring.cloud.circuitbreaker.bulkhead.resilience4j.enabled=false")
            .start();

    private final Service service = app.bean(Service.class);

    @BeforeEach
    void closeBreakers() {
        app.bean(Limiters.class).resetAll();
    }

    @Test
    void whatAFactoryHasForANameOrAsItsDefaultAppliesToSluice() {
        assertThat(untilOpen(service::blocking, new ArithmeticException())).isEqualTo(Calls.NEVER);
        assertThat(untilOpen(service::blocking, new IOException())).isEqualTo(3);
        assertThat(untilOpen(service::reactive, new IOException())).isEqualTo(4);
        assertThat(untilOpen(service::unlisted, new IOException())).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "reactive"})
    void aFactorysUsersKeepItsSettingsAndShareTheState(String name) {
        assertThat(Stream.generate(() -> causeThroughFactory(name, new ArithmeticException()))
                        .limit(10))
                .hasOnlyElementsOfType(ArithmeticException.class);
        causeThroughFactory(name, new IllegalStateException());
        Breakers.assertCounted(app, name, 0, 1);

        untilOpen(name.equals("blocking") ? service::blocking : service::reactive, new IOException());
        assertThat(causeThroughFactory(name, new IllegalStateException()))
                .isInstanceOf(CallNotPermittedException.class);
    }

    @Test
    void aFactorysWrapperHidesNoStatus() {
        assertThatThrownBy(() -> service.around(new ResponseStatusException(HttpStatus.NOT_FOUND)))
                .isInstanceOf(NoFallbackAvailableException.class);
        Breakers.assertCounted(app, "outer", 1, 0);

        assertThatThrownBy(() -> service.around(new IllegalStateException()))
                .isInstanceOf(NoFallbackAvailableException.class);
        Breakers.assertCounted(app, "outer", 1, 1);
    }

    /** What the fallback is given, when a call through the factory of that kind throws the exception. */
    private static Throwable causeThroughFactory(String name, RuntimeException exception) {
        Mono<Throwable> failing = Mono.error(exception);
        return name.equals("blocking")
                ? app.bean(Resilience4JCircuitBreakerFactory.class).create(name).run(failing::block, cause -> cause)
                : app.bean(ReactiveResilience4JCircuitBreakerFactory.class)
                        .create(name)
                        .run(failing, Mono::just)
                        .block(Duration.ofSeconds(5));
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
