package dev.sluice.bench.store;

import dev.sluice.Decision;
import dev.sluice.Limiters;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Load;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** Sluice as plain code calls it: the whole pipeline, with each asynchronous answer handed to a thread that is fit for callbacks. */
final class CodeLimiter implements Limiter {

    private final ConfigurableApplicationContext context;

    CodeLimiter(String url) {
        context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.SLUICE),
                List.of(),
                "spring.data.redis.url=" + url,
                "sluice.limits.code.algo=token-bucket",
                "sluice.limits.code.rate=1/s");
    }

    @Override
    public String name() {
        return "Sluice's `Limiter`";
    }

    @Override
    public Function<String, Load.Call> limit(String name, Workload workload) {
        var limiter = context.getBean(Limiters.class).get("code").tier(workload.perSecond() + "/s");
        return key -> new Asking(limiter, name + key);
    }

    private record Asking(dev.sluice.Limiter limiter, String key) implements Load.Call {
        @Override
        public CompletableFuture<Decision> ask() {
            return limiter.tryAcquireAsync(key).toCompletableFuture();
        }

        @Override
        public Object await() {
            return limiter.tryAcquire(key);
        }

        @Override
        public boolean isAdmitted(Object answer) {
            return ((Decision) answer).allowed();
        }
    }

    @Override
    public void close() {
        context.close();
    }
}
