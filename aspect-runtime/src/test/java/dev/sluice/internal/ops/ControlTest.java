package dev.sluice.internal.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.CallRejectedException;
import dev.sluice.CircuitOpenException;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.SluiceListener;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.TestClock;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.core.env.MapPropertySource;

/** Operating one instance that has nothing but Micrometer and Spring Cloud's events. */
@ExtendWith(OutputCaptureExtension.class)
class ControlTest {

    private final TestClock clock = new TestClock();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<String> heard = new CopyOnWriteArrayList<>();

    private final ApplicationContextRunner application = Applications.with(Shop.class)
            .withBean(Clock.class, () -> clock)
            .withBean(MeterRegistry.class, () -> meters)
            .withPropertyValues(
                    "shop.rate=2/1h",
                    "sluice.limits.api.rate=10/1h",
                    "sluice.limits.api.tiers.free.rate=2/1h",
                    "sluice.limits.api.tiers.vip.rate=100/1h");

    static class Shop {
        @RateLimited(name = "orders", rate = "${shop.rate}", key = "#user")
        public void order(String user) {}

        @RateLimited(name = "all", rate = "1/s")
        public void browse() {}

        @CircuitProtected(name = "pay", consecutiveFailures = 2)
        public void pay() {
            throw new IllegalStateException();
        }
    }

    @Test
    void aLimitsOverrideReplacesThePlainRateAndAKeysOverrideIsItsRateUntilTheyExpire() {
        application.run(context -> {
            Limiter api = context.getBean(Limiters.class).get("api");
            Function<String, Stream<Long>> remaining = key -> Stream.of("plain", "free", "vip", "unlimited")
                    .map(tier -> api.tier(tier).peek(key).remaining());

            operator(context)
                    .override(
                            "api",
                            RateOverrides.EVERY_KEY,
                            TimeParser.rate("20/1h"),
                            OptionalLong.empty(),
                            Duration.ofMinutes(2));
            operator(context)
                    .override(
                            "api",
                            OperatorActions.fingerprint("ann"),
                            TimeParser.rate("50/1h"),
                            OptionalLong.empty(),
                            Duration.ofMinutes(1));
            assertThat(remaining.apply("bob")).containsExactly(20L, 2L, 100L, Long.MAX_VALUE);
            assertThat(remaining.apply("ann")).containsOnly(50L);

            clock.advance(Duration.ofMinutes(2));
            context.getBean(OverrideSynchronizer.class).apply();
            assertThat(remaining.apply("ann")).containsExactly(10L, 2L, 100L, Long.MAX_VALUE);
        });
    }

    @Test
    void placeholdersAndTheMainSwitchAreLiveAndTheStoreIsNot(CapturedOutput log) {
        application.run(context -> {
            Runnable order = () -> context.getBean(Shop.class).order("ann");
            assertThat(Applications.passed(9, order)).isEqualTo(2);

            change(context, Map.of("shop.rate", "5/1h", "sluice.memory.max-keys", "9"));
            assertThat(Applications.passed(9, order)).isEqualTo(3);
            assertThat(log).contains("sluice.memory waits for a restart");
            change(context, Map.of("sluice.enabled", "false"));
            assertThat(Applications.passed(9, order)).isEqualTo(9);
            change(context, Map.of("shop.rate", "5/1h"));
            assertThat(Applications.passed(9, order)).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "shop.rate, fast",
        "sluice.limits.orders.kye, ip",
        "sluice.limits.orders.key, #nobody",
        "sluice.http.headers, loud",
        "sluice.http.trusted-proxies, proxy",
        "sluice.limits.api.routes, *",
        "sluice.breakers.pay.quorum, 0"
    })
    void aBadChangeAltersNothingAndItsCauseIsLogged(String property, String value, CapturedOutput log) {
        application.run(context -> {
            change(context, Map.of("sluice.limits.api.rate", "99/1h", property, value));

            assertThat(context.getBean(Limiters.class).get("api").peek("k").remaining())
                    .isEqualTo(10);
            assertThat(log.getAll().lines().filter(line -> line.contains("are refused")))
                    .singleElement()
                    .asString()
                    .containsAnyOf(property, value);
        });
    }

    @Test
    void listenersAndMetersSeeEachEventOnceWhateverAListenerThrows() {
        SluiceListener listener = new SluiceListener() {
            @Override
            public void onRefusal(CallRejectedException refusal, String key) {
                heard.add(refusal.name() + " " + key);
                throw new IllegalStateException();
            }

            @Override
            public void onTransition(String breaker, State from, State to) {
                heard.add(breaker + " " + to);
                throw new NoClassDefFoundError();
            }
        };
        application.withBean(SluiceListener.class, () -> listener).run(context -> {
            Shop shop = context.getBean(Shop.class);
            assertThat(Applications.passed(3, () -> shop.order("ann"))).isEqualTo(2);
            change(context, Map.of("sluice.breakers.pay.open-for", "1h"));
            assertThat(Stream.generate(() -> catchThrowable(shop::pay)).limit(3))
                    .last()
                    .isInstanceOf(CircuitOpenException.class);

            assertThat(heard).containsExactly("orders ann", "pay OPEN", "pay null");
            assertThat(meters.get("sluice.limit.calls")
                            .tags("name", "orders", "outcome", "allowed")
                            .functionCounter()
                            .count())
                    .isEqualTo(2);
            assertThat(meters.get("resilience4j.circuitbreaker.calls")
                            .tag("kind", "failed")
                            .timer()
                            .count())
                    .isEqualTo(2);
            assertThat(meters.get("sluice.breaker.refusals")
                            .tag("reason", "open")
                            .functionCounter()
                            .count())
                    .isOne();
        });
    }

    @Test
    void anOrderThatCouldHaveNoEffectIsRefusedAndAStrayOneCanBeEnded() {
        application.withPropertyValues("sluice.breakers.pay.enabled=false").run(context -> {
            OperatorActions operator = operator(context);
            assertThatThrownBy(() -> operator.open("pay", null))
                    .hasMessageContaining("turned off by sluice.breakers.pay.enabled");
            assertThatThrownBy(() -> operator.reset("all", "ann")).hasMessageContaining("one quota for all");

            change(context, Map.of("sluice.limits.brief.rate", "1/s"));
            operator.override(
                    "brief",
                    RateOverrides.EVERY_KEY,
                    TimeParser.rate("0/s"),
                    OptionalLong.empty(),
                    Duration.ofHours(1));
            change(context, Map.of());
            operator.restore("brief", RateOverrides.EVERY_KEY);
            assertThat(context.getBean(SharedMap.class).entries()).isEmpty();
        });
    }

    @Test
    void aWaitIsTimed() {
        application
                .withPropertyValues("sluice.limits.paced.rate=100/s", "sluice.limits.paced.algo=leaky-bucket")
                .run(context -> {
                    Limiter paced = context.getBean(Limiters.class).get("paced");
                    IntStream.range(0, 3).forEach(i -> paced.tryAcquire("k"));

                    assertThat(meters.get("sluice.limit.wait")
                                    .tag("name", "paced")
                                    .functionTimer()
                                    .totalTime(TimeUnit.MILLISECONDS))
                            .isEqualTo(10 + 20);
                });
    }

    @Test
    void aFloodIsLoggedInOneLineEveryTenSeconds(CapturedOutput log) {
        application.run(context -> {
            context.getBean("sluiceControlTask", Lifecycle.class).stop();
            AtomicLong nanos = new AtomicLong();
            RefusalLog refusals =
                    new RefusalLog(context.getBean(Planner.class), context.getBean(BreakerRegistry.class), nanos::get);
            for (int second = 0; second <= 10; second++) {
                Applications.passed(100, () -> context.getBean(Shop.class).order("ann"));
                refusals.tick();
                nanos.addAndGet(1_000_000_000);
            }

            assertThat(log.getAll()
                            .lines()
                            .filter(line -> line.contains("Calls refused"))
                            .map(line -> line.replaceFirst(".*refused: ", "")))
                    .containsExactly("98 over the limit orders", "1000 over the limit orders");
        });
    }

    private static OperatorActions operator(ApplicationContext context) {
        return new OperatorActions(
                new RuleLookup(
                        context.getBean(Planner.class),
                        context.getBean(CallAdmitter.class),
                        context.getBean(SharedMap.class),
                        context.getBean(OverrideSynchronizer.class)),
                "admin");
    }

    private static void change(ConfigurableApplicationContext context, Map<String, Object> properties) {
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("changed", properties));
        context.publishEvent(new EnvironmentChangeEvent(properties.keySet()));
    }
}
