package dev.sluice.bench.store;

import dev.sluice.annotation.Algorithm;
import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Load.Call;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;

/** The Redis store as an application gets it, with default settings. Like its peers, it has a handle ready for each key. */
final class SluiceLimiter implements Limiter {

    private final ConfigurableApplicationContext context;
    private final RedisStore store;

    SluiceLimiter(String url) {
        context = Apps.start(WebApplicationType.NONE, List.of(Apps.SLUICE), List.of(), "spring.data.redis.url=" + url);
        store = (RedisStore) context.getBean(Store.class);
    }

    @Override
    public String name() {
        return "Sluice's store";
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        int perSecond = workload.perSecond();
        if (!store.isAvailable()) {
            throw new IllegalStateException("Sluice has lost Redis");
        }
        var quota = new Quota(name, Algorithm.TOKEN_BUCKET, new Rate(perSecond, Micros.SECOND), perSecond);
        return key -> new Asking(store, StoreRequest.acquire(List.of(new Charge(quota, key, 1))));
    }

    private record Asking(Store store, StoreRequest request) implements Call {
        @Override
        public CompletableFuture<Verdict> ask() {
            return store.submit(request);
        }

        /** What was decided without Redis counts as refused, and so fails the race. */
        @Override
        public boolean isAdmitted(Object answer) {
            return answer instanceof Verdict verdict
                    && verdict.allowed()
                    && verdict.first().receipt() instanceof Receipt.Position;
        }
    }

    @Override
    public void close() {
        context.close();
    }
}
