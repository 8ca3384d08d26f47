package dev.sluice.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.CircuitOpenException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.internal.entry.method.Applications;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.github.resilience4j.timelimiter.TimeLimiterRegistry;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JCircuitBreakerFactory;
import org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JConfigBuilder;
import org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JConfigurationProperties;
import org.springframework.context.annotation.Bean;

class SpringCloudBreakerConfigsTest {

    static class Service {
        @CircuitProtected(name = "stock")
        void stock() {
            throw new IllegalStateException();
        }

        @CircuitProtected(name = "prices")
        void prices() {
            throw new IllegalStateException();
        }
    }

    static class Factory {
        @Bean
        CircuitBreakerRegistry registry() {
            return CircuitBreakerRegistry.ofDefaults();
        }

        @Bean
        Resilience4JCircuitBreakerFactory breakers(CircuitBreakerRegistry registry) {
            var properties = new Resilience4JConfigurationProperties();
            properties.setDisableThreadPool(true);
            var factory =
                    new Resilience4JCircuitBreakerFactory(registry, TimeLimiterRegistry.ofDefaults(), null, properties);
            factory.configure(
                    stock -> stock.circuitBreakerConfig(CircuitBreakerConfig.custom()
                            .slidingWindowSize(3)
                            .ignoreExceptions(ArithmeticException.class)
                            .build()),
                    "stock");
            factory.configureDefault(name -> new Resilience4JConfigBuilder(name)
                    .circuitBreakerConfig(
                            CircuitBreakerConfig.custom().slidingWindowSize(5).build())
                    .build());
            return factory;
        }
    }

    @Test
    void whatTheFactoryHasForANameAppliesToItsUsersAndToSluice() {
        Applications.with(Service.class, Factory.class).run(context -> {
            var stock = context.getBean(Resilience4JCircuitBreakerFactory.class).create("stock");
            Throwable ignored = new ArithmeticException();
            assertThat(IntStream.range(0, 20)
                            .mapToObj(i -> stock.<Throwable>run(
                                    () -> {
                                        throw (ArithmeticException) ignored;
                                    },
                                    cause -> cause)))
                    .containsOnly(ignored);

            Service service = context.getBean(Service.class);
            assertThat(untilOpen(service::stock)).isEqualTo(3);
            assertThat(untilOpen(service::prices)).isEqualTo(5);
        });
    }

    private static long untilOpen(Runnable call) {
        return Stream.generate(() -> catchThrowable(call::run))
                .limit(200)
                .takeWhile(thrown -> !(thrown instanceof CircuitOpenException))
                .count();
    }
}
