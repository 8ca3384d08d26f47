package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import dev.sluice.CircuitOpenException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.entry.method.Applications;
import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.ratelimiter.RequestNotPermitted;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.AbstractApplicationContextRunner;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Whatever cannot take effect stops start-up, with the place, the cause and the fix. */
class MisconfigurationTest {

    static class Named {
        @RateLimited(name = "orders", rate = "5/1m")
        @CircuitProtected(name = "orders")
        String order(String userId) {
            return userId;
        }

        void busy(int wrong) {}

        String migrated(CallNotPermittedException cause) {
            return "paused";
        }

        String migrated(RateLimitExceededException cause) {
            return "over";
        }

        String migrated(Throwable cause) {
            return "failed";
        }

        String whenOpen(CircuitOpenException cause) {
            return "paused";
        }

        String whenOpen(CallNotPermittedException cause) {
            return "paused within";
        }

        String whenFull(BulkheadFullException cause) {
            return "full";
        }

        String whenNotPermitted(RequestNotPermitted cause) {
            return "over";
        }

        String whenOver(RateLimitExceededException cause) {
            return "over";
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            limits.orders.key='u:' + #userID => Named.order(String), #userID is unknown; the arguments are #userId
            limits.orders.key=#ip => write ip without #
            limits.orders.key=usr => usr is unknown; the request has ip, user
            limits.orders.key="ip" => in quotes
            limits.orders.key=header.token => write header['token']
            limits.orders.key=#userId.nmae => no public property nmae
            limits.orders.key=T(System).exit(1) => is not allowed
            limits.orders.key=#userId = 'x' => is not allowed
            limits.orders.key=@plans.of(user) => no bean named plans
            limits.orders.key=@sluiceStore.of(user) => has no method of
            limits.orders.condition=user => user != null
            limits.orders=5/1m => sluice.limits.orders has algo, rate
            limits.orders.zone=CST => such as Europe/Berlin
            limits.orders.zone=UTC => a fixed window of days or months
            limits.orders.condition=status < 300 => status is unknown
            limits.orders.key=(user => write SpEL
            limits.orders.key= => sluice.limits.orders.key is "": it is empty
            limits.orders.key.user= => quote a value that has braces
            limits.orders.rate=100 => sluice.limits.orders.rate is "100": write a count and a period
            limits.orders.algo=tokens => write one of default, sliding-window
            limits.orders.cost=-1 => not negative
            limits.orders.max-wait=5 => with its unit
            limits.orders.condition=ipIn('10.0.0.0/33') => 10.0.0.0/33 is no address or block; write them as 10.0.0.0/8
            limits.orders.condition=ipIn('office') => office is no address or block
            limits.orders.condition=ipIn() => write ipIn('10.0.0.0/8'
            limits.orders.condition=hasRole('A', 'B') => give one role
            limits.orders.tier=claim.plan => write claim['plan']
            limits.orders.key=claim => name one value
            limits.orders.cost=responseHeader['X-Cost'] => only refundIf and actualCost can read it
            limits.orders.actual-cost=tokens.total => give the limit routes
            limits.orders.concurrent=-1 => a whole number from 0
            limits.orders.notify-at=0.8 => such as 80%
            limits.orders.notify-at=120% => from 1 to 100
            limits.orders.cycle-start=2027-01-31 => a fixed window of months or years
            limits.orders.paths=/api/**/x => write a pattern such as /api/**
            limits.orders.paths=/api/{id => write a pattern such as /api/**
            limits.orders.paths=/api** => such as /api/**
            limits.orders.paths=/api/.* => such as /api/**
            limits.orders.paths=https://example.com/api => without its method, host or query
            limits.orders.paths=POST /login => without its method, host or query
            limits.orders.paths=/search?q=x => without its method, host or query
            limits.orders.paths=!/health => as in /**, !/health
            limits.orders.methods=POST => it goes with paths
            limits.orders.methods=PSOT => one or more of GET, HEAD, POST
            limits.orders.stage=first => one of before-security, after-security
            defaults.limit.paths=/** => write sluice.limits.<name>.paths
            breakers.orders.paths=/** => would count a request twice
            limits.orders.routes=* => sluice-gateway-bridge
            limits.orders.tiers.vip.burst=9 => sluice.limits.orders.tiers.vip.burst is "9": a window has no burst
            limits.orders.rat=5/s => sluice.limits.orders has algo, rate
            limit.orders.rate=5/s => sluice has enabled, store
            breakers.orders.fallback=busy => write String busy(String) or busy()
            breakers.orders.fallback=migrated => takes Resilience4j's CallNotPermittedException, but Sluice throws CircuitOpenException
            breakers.orders.fallback=whenFull => but Sluice throws CapacityExceededException
            limits.orders.fallback=whenNotPermitted => but Sluice throws RateLimitExceededException
            breakers.orders.fallback=whenOver => name it in @RateLimited
            limits.orders.fallback=whenOpen => take RateLimitExceededException or Throwable
            breakers.orders.timeout=2s => use slowCall
            breakers.orders.failure-rate=0.5 => percentage from 1 to 100
            breakers.orders.record-exceptions=IOException => such as java.io.IOException
            breakers.orders.failure-statuses=server => 500-504
            http.trusted-proxies=proxy.example => 10.0.0.0/8
            store=redis => sluice-redisson-store
            """)
    void aFaultyProperty(String property, String message) {
        failsWith(
                message,
                new WebApplicationContextRunner()
                        .withConfiguration(Applications.SLUICE)
                        .withUserConfiguration(Named.class)
                        .withPropertyValues("sluice." + property));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            actual-cost=#result.size() => paths do not see a handler's result
            key=pathVar['tenant'] => such as /tenants/{tenant}/**
            fallback=forward:/busy => use a RejectionRenderer
            """)
    void whatPathsCannotDo(String property, String message) {
        failsWith(
                message,
                new WebApplicationContextRunner()
                        .withConfiguration(Applications.SLUICE)
                        .withPropertyValues(
                                "sluice.limits.api.rate=1/s",
                                "sluice.limits.api.paths=/api/{id}",
                                "sluice.limits.api." + property));
    }

    @Test
    void fallbacksForWhatTheirOwnGuardThrowsAreNoFault() {
        Applications.with(Named.class)
                .withPropertyValues(
                        "sluice.limits.orders.rate=0/s",
                        "sluice.limits.orders.fallback=whenOver",
                        "sluice.breakers.orders.fallback=whenOpen")
                .run(context ->
                        assertThat(context.getBean(Named.class).order("a")).isEqualTo("over"));
    }

    static class Private {
        @SuppressWarnings("UnusedMethod")
        @RateLimited(rate = "1/s")
        private void call() {}
    }

    static class NoRate {
        @RateLimited
        void call() {}
    }

    static class Contradicting {
        @RateLimited(name = "n", rate = "1/s")
        void first() {}

        @RateLimited(name = "N", rate = "2/s")
        void second() {}
    }

    static class SmallWindow {
        @CircuitProtected(window = "5", minimumCalls = 10)
        void call() {}
    }

    static class Deferred {
        @CircuitProtected
        Callable<String> call() {
            return () -> "";
        }
    }

    static class NoRoute {
        @Bean
        @RateLimited(rate = "1/s")
        String text() {
            return "";
        }
    }

    @RateLimited(rate = "1/s")
    static class NothingPublic {
        void call() {}
    }

    @Configuration
    @RateLimited(rate = "1/s")
    static class NoRoutes {
        public void call() {}
    }

    static class Placeholder {
        @RateLimited(rate = "${missing}")
        void call() {}
    }

    static Stream<Arguments> beans() {
        return Stream.of(
                Arguments.of(Private.class, "Private.call(): a proxy cannot guard a private method"),
                Arguments.of(NoRate.class, "sluice.limits.no-rate-call.rate"),
                Arguments.of(Contradicting.class, "state it once"),
                Arguments.of(SmallWindow.class, "write 5 or less"),
                Arguments.of(Deferred.class, "cannot see how a Callable ends"),
                Arguments.of(NoRoute.class, "NoRoute.text(): on a @Bean method"),
                Arguments.of(NothingPublic.class, "cover no public method"),
                Arguments.of(NoRoutes.class, "cover no public method"),
                Arguments.of(Placeholder.class, "Placeholder.call(): Could not resolve placeholder 'missing'"));
    }

    @ParameterizedTest
    @MethodSource("beans")
    void aFaultyAnnotationEvenOnALazyBean(Class<?> bean, String message) {
        failsWith(
                message,
                Applications.with(bean)
                        .withInitializer(context ->
                                context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor())));
    }

    @Test
    void aClassCompiledWithoutParameterNames(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("Bare.java"),
                "public class Bare { @dev.sluice.annotation.RateLimited(rate = \"1/s\", key = \"'u:' + #userId\")"
                        + " public void call(String userId) {} }");
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            failsWith(
                    "Bare.call(String) is \"'u:' + #userId\": #userId is unknown; the class was compiled without -parameters",
                    Applications.with().withClassLoader(loader).withBean(loader.loadClass("Bare")));
        }
    }

    @RestController
    static class BlockingHandler {
        @GetMapping("/")
        @RateLimited(rate = "1/s")
        String get() {
            return "";
        }
    }

    @Test
    void aWebFluxHandlerThatWouldBlock() {
        failsWith(
                "must return Mono or Flux",
                new ReactiveWebApplicationContextRunner()
                        .withConfiguration(Applications.SLUICE)
                        .withUserConfiguration(BlockingHandler.class));
    }

    @Test
    void variablesAreReadAndOnlyTheirOwnUnknownOnesAreRefused() {
        withVariables(Map.of(
                        "SLUICE_LIMITS_ORDERS_RATE",
                        "2/1h",
                        "SLUICE_LIMITS_ORDERS_MAX_WAIT",
                        "1ms",
                        "SLUICE_REDIS_PORT",
                        "tcp://x"))
                .run(context -> assertThat(Applications.passed(
                                5, () -> context.getBean(Named.class).order("a")))
                        .isEqualTo(2));
        failsWith("SLUICE_LIMITS_ORDERS_RAT", withVariables(Map.of("SLUICE_LIMITS_ORDERS_RAT", "2/1h")));
    }

    @Test
    void everyPropertyHasADescriptionForTheIde() throws IOException {
        String metadata = Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        List<Map<String, Object>> properties = JsonPath.read(metadata, "$.properties");
        assertThat(properties)
                .allMatch(property -> property.containsKey("description"))
                .anyMatch(property -> property.get("name").equals("sluice.defaults.breaker.open-for")
                        && "10s".equals(property.get("defaultValue")));
    }

    private static ApplicationContextRunner withVariables(Map<String, Object> variables) {
        return Applications.with(Named.class)
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .replace(
                                "systemEnvironment",
                                new SystemEnvironmentPropertySource("systemEnvironment", variables)));
    }

    private static void failsWith(String message, AbstractApplicationContextRunner<?, ?, ?> application) {
        application.run(context -> assertThat(
                        NestedExceptionUtils.getMostSpecificCause(requireNonNull(context.getStartupFailure())))
                .isInstanceOf(MisconfigurationException.class)
                .hasMessageContaining(message));
    }
}
