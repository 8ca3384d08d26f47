package dev.sluice.bench.store;

import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.RateLimited;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/** The annotated methods of the races on Redis. Their numbers are in properties. */
public class Service {

    @RateLimited(name = "one", key = "#key")
    public boolean blocking(String key) {
        return true;
    }

    @RateLimited(name = "one", key = "#key")
    public CompletableFuture<Boolean> stage(String key) {
        return CompletableFuture.completedFuture(true);
    }

    @RateLimited(name = "one", key = "#key")
    public Mono<Boolean> mono(String key) {
        return Mono.just(true);
    }

    @RateLimited(name = "one", key = "#key", tier = "'vip'")
    public CompletableFuture<Boolean> tiered(String key) {
        return CompletableFuture.completedFuture(true);
    }

    @RateLimited(name = "one", key = "#key")
    @RateLimited(name = "everyone", algo = Algorithm.TOKEN_BUCKET, rate = "1000000000/s")
    public CompletableFuture<Boolean> withGlobal(String key) {
        return CompletableFuture.completedFuture(true);
    }

    @RateLimited(name = "one", key = "#key")
    @RateLimited(name = "minute", algo = Algorithm.TOKEN_BUCKET, rate = "1000000000/1m", key = "#key")
    @RateLimited(name = "everyone", algo = Algorithm.TOKEN_BUCKET, rate = "1000000000/s")
    public CompletableFuture<Boolean> stacked(String key) {
        return CompletableFuture.completedFuture(true);
    }
}
