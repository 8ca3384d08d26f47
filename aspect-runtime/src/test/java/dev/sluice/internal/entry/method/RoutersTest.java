package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.autoconfigure.SluiceLimitersAutoConfiguration;
import dev.sluice.autoconfigure.SluiceServletAutoConfiguration;
import dev.sluice.autoconfigure.SluiceWebAutoConfiguration;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** What start-up makes of annotated router functions. The examples' tests send them requests. */
class RoutersTest {

    private final WebApplicationContextRunner application = new WebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    SluiceAutoConfiguration.class,
                    SluiceLimitersAutoConfiguration.class,
                    SluiceWebAutoConfiguration.class,
                    SluiceServletAutoConfiguration.class));

    @Configuration(proxyBeanMethods = false)
    @RateLimited(rate = "7/1h")
    static class Shop {
        @Bean
        RouterFunction<ServerResponse> orderRoutes() {
            return request -> Optional.empty();
        }
    }

    @RateLimited(rate = "3/1h")
    static class Catalog implements RouterFunction<ServerResponse> {
        @Override
        public Optional<HandlerFunction<ServerResponse>> route(ServerRequest request) {
            return Optional.empty();
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class Impatient {
        @Bean
        @CircuitProtected(timeout = "1s")
        RouterFunction<ServerResponse> routes() {
            return request -> Optional.empty();
        }
    }

    @Test
    void anUnnamedLimitIsNamedAfterItsBean() {
        application
                .withUserConfiguration(Shop.class)
                .withBean("catalogRoutes", Catalog.class)
                .run(context -> {
                    Limiters limiters = context.getBean(Limiters.class);
                    assertThat(limiters.get("order-routes").peek("").remaining())
                            .isEqualTo(7);
                    assertThat(limiters.get("catalog-routes").peek("").remaining())
                            .isEqualTo(3);
                });
    }

    @Test
    void aMissingFallbackStopsStartUp() {
        assertStops(Shop.class, "write ServerResponse busy(ServerRequest)", "sluice.limits.order-routes.fallback=busy");
    }

    @Test
    void aForwardStopsStartUp() {
        assertStops(
                Shop.class,
                "cannot forward; name a method of Shop",
                "sluice.limits.order-routes.fallback=forward:/busy");
    }

    @Test
    void aTimeoutOnABlockingRouterStopsStartUp() {
        assertStops(Impatient.class, "use slowCall");
    }

    private void assertStops(Class<?> configuration, String message, String... properties) {
        application
                .withUserConfiguration(configuration)
                .withPropertyValues(properties)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }
}
