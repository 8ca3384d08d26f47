package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallRejectedException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Nothing blocks an event loop, and no application code runs on Redisson's threads. */
class EventLoopsTest {

    static class Service {
        @RateLimited(rate = "50/1h", key = "#user", tier = "#user")
        @RateLimited(algo = Algorithm.LEAKY_BUCKET, rate = "10000/s")
        @CircuitProtected(timeout = "10s")
        Mono<String> reactive(String user) {
            String thread = Thread.currentThread().getName();
            return Mono.deferContextual(context -> Mono.just(context.get("trace") + " " + thread));
        }

        @RateLimited(rate = "1000000/1h")
        Mono<String> leased() {
            return Mono.just("ok");
        }

        @RateLimited(rate = "50/1h")
        CompletionStage<String> stage() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }

        @RateLimited(algo = Algorithm.LEAKY_BUCKET, rate = "1/1h", burst = 9)
        String plain() {
            return "ok";
        }
    }

    @AutoClose
    private static final RedisServer SERVER = RedisServer.start();

    private static final List<String> BLOCKED = new CopyOnWriteArrayList<>();

    @BeforeAll
    static void watch() {
        BlockHound.install(builder -> builder.blockingMethodCallback(method -> {
            if (Thread.currentThread().getName().startsWith("parallel")) {
                BLOCKED.add(method + " at " + Arrays.toString(new Throwable().getStackTrace()));
            }
        }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "redis"})
    void reactiveCallsNeverBlock(String store) {
        Applications.with(Service.class)
                .withPropertyValues("sluice.store=" + store, "spring.data.redis.url=" + SERVER.url())
                .run(context -> {
                    Service bean = context.getBean(Service.class);
                    BLOCKED.clear();
                    List<String> answers = Flux.range(0, 2000)
                            .flatMap(i -> Mono.defer(() -> bean.reactive("u" + i % 20))
                                    .subscribeOn(Schedulers.parallel())
                                    .onErrorComplete(CallRejectedException.class))
                            .contextWrite(reactorContext -> reactorContext.put("trace", "t1"))
                            .collectList()
                            .block();
                    assertThat(answers).hasSize(1000).allMatch(answer -> answer.startsWith("t1 parallel"));
                    Flux.range(0, 4)
                            .flatMap(loop ->
                                    Mono.defer(bean::leased).repeat(20_000).subscribeOn(Schedulers.parallel()))
                            .blockLast();
                    assertThat(BLOCKED).isEmpty();

                    assertThat(bean.stage().toCompletableFuture().join()).doesNotContain("redisson");
                    bean.plain();
                    assertThatThrownBy(Mono.fromCallable(bean::plain).subscribeOn(Schedulers.parallel())::block)
                            .hasMessageContaining("would block the event loop");

                    Mono.fromRunnable(() -> LockSupport.parkNanos(1))
                            .subscribeOn(Schedulers.parallel())
                            .block();
                    assertThat(BLOCKED).as("what blocks on purpose").hasSize(1);
                });
    }
}
