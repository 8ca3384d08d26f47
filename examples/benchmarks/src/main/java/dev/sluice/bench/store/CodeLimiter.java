package dev.sluice.bench.store;

import dev.sluice.Decision;
import dev.sluice.Limiters;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Load;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** Sluice with its default settings, through {@code Limiter}. Stacked limits take an annotated method. */
final class CodeLimiter implements Limiter {

    private final ConfigurableApplicationContext context;

    CodeLimiter(String url, boolean cluster) {
        context = Apps.start(
                WebApplicationType.NONE,
                List.of(Apps.AOP, Apps.SLUICE),
                List.of(Service.class),
                cluster
                        ? "spring.data.redis.cluster.nodes=" + URI.create(url).getAuthority()
                        : "spring.data.redis.url=" + url,
                "sluice.limits.one.algo=token-bucket",
                "sluice.limits.one.rate=" + Workload.AMPLE + "/s",
                "sluice.limits.one.tiers.vip.rate=" + Workload.AMPLE + "/s",
                "sluice.limits.sliding.rate=" + Workload.AMPLE + "/s",
                "sluice.limits.small.algo=token-bucket",
                "sluice.limits.small.rate=" + Workload.SMALL + "/s",
                "sluice.limits.code.algo=token-bucket",
                "sluice.limits.code.rate=" + Workload.AMPLE + "/s");
    }

    @Override
    public Function<String, Load.Call> limit(String name, Workload workload) {
        String ample = workload.shape() == Workload.Shape.SLIDING_WINDOW ? "sliding" : "code";
        var limiter = context.getBean(Limiters.class).get(workload.perSecond() == Workload.SMALL ? "small" : ample);
        return key -> new Asking(limiter, name + key);
    }

    @Override
    public Function<String, Load.Call> limitWithGlobal(String name, Workload workload) {
        Service service = context.getBean(Service.class);
        return key -> () -> service.withGlobal(key);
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
