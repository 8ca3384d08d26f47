package dev.sluice.bench.methods;

import static java.util.Objects.requireNonNull;

import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.bench.harness.Apps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.springframework.boot.WebApplicationType;
import reactor.core.publisher.Mono;

/** Sluice's annotations. */
public class WithSluice {

    private static final String AMPLE = "100000000/s";

    static Annotated start() {
        var context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, Apps.SLUICE),
                List.of(WithSluice.class),
                "sluice.store=memory",
                "sluice.defaults.limit.algo=token-bucket",
                "sluice.defaults.limit.rate=" + AMPLE,
                "sluice.limits.tiered.tiers.vip.rate=" + AMPLE);
        WithSluice bean = context.getBean(WithSluice.class);
        Map<String, Function<String, Object>> methods = new LinkedHashMap<>();
        methods.put(Annotated.KEYED, bean::keyed);
        methods.put(Annotated.EXPRESSION, bean::byExpression);
        methods.put(Annotated.BOTH, bean::both);
        methods.put(Annotated.MONO, user -> requireNonNull(bean.mono(user).block()));
        methods.put(
                Annotated.STAGE, user -> bean.stage(user).toCompletableFuture().join());
        methods.put("Keyed, sliding window", bean::sliding);
        methods.put("Keyed, fixed window", bean::fixed);
        methods.put("Keyed, leaky bucket", bean::leaky);
        methods.put("Three stacked limits", bean::stacked);
        methods.put("Keyed, with a tier", user -> bean.tiered(user, "vip"));
        return new Annotated("Sluice", context, methods).checked(bean::strict).tripped(bean::failing);
    }

    @RateLimited(rate = "5/1h", key = "#user")
    public String strict(String user) {
        return user;
    }

    @RateLimited(key = "#user")
    public String keyed(String user) {
        return user;
    }

    @RateLimited(key = "#user.substring(5).toUpperCase()")
    public String byExpression(String user) {
        return user;
    }

    @RateLimited(key = "#user")
    @CircuitProtected
    public String both(String user) {
        return user;
    }

    @RateLimited(key = "#user")
    @CircuitProtected
    public Mono<String> mono(String user) {
        return Mono.just(user);
    }

    @RateLimited(key = "#user")
    @CircuitProtected
    public CompletionStage<String> stage(String user) {
        return CompletableFuture.completedFuture(user);
    }

    @RateLimited(algo = Algorithm.SLIDING_WINDOW, key = "#user")
    public String sliding(String user) {
        return user;
    }

    @RateLimited(algo = Algorithm.FIXED_WINDOW, key = "#user")
    public String fixed(String user) {
        return user;
    }

    @RateLimited(algo = Algorithm.LEAKY_BUCKET, key = "#user")
    public String leaky(String user) {
        return user;
    }

    @RateLimited(name = "second", key = "#user")
    @RateLimited(name = "minute", rate = "1000000000/1m", key = "#user")
    @RateLimited(name = "everyone")
    public String stacked(String user) {
        return user;
    }

    @RateLimited(name = "tiered", key = "#user", tier = "#plan")
    public String tiered(String user, String plan) {
        return user;
    }

    @CircuitProtected
    public void failing(Runnable count) {
        count.run();
        throw new IllegalStateException();
    }
}
