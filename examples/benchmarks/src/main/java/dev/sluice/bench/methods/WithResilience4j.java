package dev.sluice.bench.methods;

import static java.util.Objects.requireNonNull;

import dev.sluice.bench.harness.Apps;
import io.github.resilience4j.circuitbreaker.annotation.CircuitBreaker;
import io.github.resilience4j.ratelimiter.annotation.RateLimiter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.boot.WebApplicationType;
import reactor.core.publisher.Mono;

/** Resilience4j's annotations, without its metrics. It has no keys, so an expression names a limiter for each user. */
public class WithResilience4j {

    static Annotated start() {
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, "io\\.github\\.resilience4j\\..*\\.(RateLimiter|CircuitBreaker)AutoConfiguration"),
                List.of(WithResilience4j.class),
                "resilience4j.ratelimiter.configs.default.limit-for-period=100000000",
                "resilience4j.ratelimiter.configs.default.limit-refresh-period=1s",
                "resilience4j.ratelimiter.configs.default.timeout-duration=0",
                "resilience4j.ratelimiter.instances.strict.limit-for-period=5",
                "resilience4j.ratelimiter.instances.strict.limit-refresh-period=1h",
                "resilience4j.ratelimiter.instances.strict.timeout-duration=0");
        WithResilience4j bean = context.getBean(WithResilience4j.class);
        return new Annotated(
                        "Resilience4j",
                        context,
                        Map.of(
                                Annotated.KEYED,
                                bean::keyed,
                                Annotated.EXPRESSION,
                                bean::byExpression,
                                Annotated.BOTH,
                                bean::both,
                                Annotated.MONO,
                                user -> requireNonNull(bean.mono(user).block()),
                                Annotated.STAGE,
                                user -> bean.stage(user).toCompletableFuture().join()))
                .checked(user -> bean.keyed("strict"))
                .tripped(bean::failing);
    }

    @RateLimiter(name = "#p0")
    public String keyed(String user) {
        return user;
    }

    @RateLimiter(name = "#p0.substring(5).toUpperCase()")
    public String byExpression(String user) {
        return user;
    }

    @RateLimiter(name = "#p0")
    @CircuitBreaker(name = "both")
    public String both(String user) {
        return user;
    }

    @RateLimiter(name = "#p0")
    @CircuitBreaker(name = "mono")
    public Mono<String> mono(String user) {
        return Mono.just(user);
    }

    @RateLimiter(name = "#p0")
    @CircuitBreaker(name = "stage")
    public CompletionStage<String> stage(String user) {
        return CompletableFuture.completedFuture(user);
    }

    @CircuitBreaker(name = "failing")
    public void failing(Runnable count) {
        count.run();
        throw new IllegalStateException();
    }
}
