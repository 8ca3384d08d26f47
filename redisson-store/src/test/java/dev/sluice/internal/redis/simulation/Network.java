package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.internal.store.TestScheduler;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisResponseTimeoutException;
import org.redisson.misc.CompletableFutureWrapper;
import org.springframework.util.ReflectionUtils;

/** Lies between instances and a real Redis. Scripts really run, but travel in the scheduler's time. */
final class Network {
    enum Fault {
        NONE,
        /** Answers after 150 ms, which is within the timeout. */
        SLOW,
        /** Refuses connections. */
        AWAY,
        /** Runs scripts, and loses the replies. */
        SILENT,
        /** Has no memory for writes. */
        FULL
    }

    private final TestScheduler time;
    private final RedisServer server;
    private final RedissonClient redis;
    private Fault fault = Fault.NONE;
    private volatile boolean instant = true;
    long roundTrip = 1000;

    /** Runs the delivery of each reply. */
    Executor receiver = Runnable::run;

    Network(TestScheduler time, RedisServer server, RedissonClient redis) {
        this.time = time;
        this.server = server;
        this.redis = redis;
    }

    void set(Fault next) {
        if (fault == Fault.FULL || next == Fault.FULL) {
            server.cli("CONFIG", "SET", "maxmemory", next == Fault.FULL ? "1" : "0");
        }
        fault = next;
    }

    /** For work that blocks until Redis answers, such as start-up and operators' writes. */
    void instantly(Runnable work) {
        instant = true;
        work.run();
        instant = false;
    }

    RedissonClient client() {
        return proxy(RedissonClient.class, (self, method, arguments) -> {
            Object result = ReflectionUtils.invokeMethod(method, redis, arguments);
            return result instanceof RScript script ? delayed(script) : result;
        });
    }

    private RScript delayed(RScript script) {
        return proxy(RScript.class, (self, method, arguments) -> {
            Supplier<Object> call = () -> ReflectionUtils.invokeMethod(method, script, arguments);
            return method.getName().equals("evalAsync") ? new CompletableFutureWrapper<>(send(call)) : call.get();
        });
    }

    private CompletableFuture<Object> send(Supplier<Object> call) {

        if (instant) {
            return run(call);
        }
        if (fault == Fault.AWAY) {
            return CompletableFuture.failedFuture(new RedisConnectionException("Connection refused"));
        }
        CompletableFuture<Object> reply = new CompletableFuture<>();
        long oneWay = fault == Fault.SLOW ? 75_000 : roundTrip / 2;
        boolean lost = fault == Fault.SILENT;
        time.after(oneWay, () -> {
            CompletableFuture<Object> ran = run(call);
            time.after(
                    lost ? 1_250_000 : oneWay,
                    () -> receiver.execute(() -> {
                        var unused = ran.handle((value, failure) -> lost
                                ? reply.completeExceptionally(new RedisResponseTimeoutException("No reply"))
                                : failure != null ? reply.completeExceptionally(failure) : reply.complete(value));
                    }));
        });
        return reply;
    }

    private static CompletableFuture<Object> run(Supplier<Object> call) {
        try {
            return CompletableFuture.completedFuture(
                    ((CompletionStage<?>) call.get()).toCompletableFuture().join());
        } catch (CompletionException e) {
            return CompletableFuture.failedFuture(e.getCause());
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
