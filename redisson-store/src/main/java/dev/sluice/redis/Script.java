package dev.sluice.redis;

import dev.sluice.pipeline.Outcome;
import dev.sluice.store.Account;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisResponseTimeoutException;

/** Sends batches to Redis, each at most once. */
final class Script {

    private static final String SOURCE = Stream.of(
                    "prelude",
                    "bucket",
                    "fixed-window",
                    "sliding-log",
                    "blockable",
                    "warming-bucket",
                    "rewind",
                    "apply")
            .map(Lua::source)
            .collect(Collectors.joining("\n"));

    private static final Shortcut SHORTCUT = new Shortcut(SOURCE);

    /** Redisson's timers run on through a pause of this JVM, so for calls they only back up the lane's deadline. */
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

    final RedissonClient client;
    final Keys keys;

    private final AtomicLong serials = new AtomicLong();
    private final RedisSource source;
    private final RScript calls;
    private final RScript probes;
    private final boolean clientClock;

    Script(RedisSource source, RedisSettings settings) {
        this.source = source;
        this.client = source.connect();
        this.calls = Lua.runner(client, CALL_TIMEOUT.plus(settings.timeout()));
        this.probes = Lua.runner(client, Lua.GRACE.plus(settings.timeout()));
        this.keys = new Keys(settings.namespace());
        this.clientClock = settings.clientClock();
    }

    CompletableFuture<List<byte[]>> send(Batch batch, long now, boolean probe) {
        long serial = serials.incrementAndGet();
        List<Object> names = batch.names;
        long sentAt = System.nanoTime();
        byte[] argument = Argument.of(batch, serial, now, clientClock);
        RedisConnection connection = probe ? null : source.connectionFor((String) names.get(0));
        Supplier<CompletableFuture<Object>> throughClient = () -> (probe ? probes : calls)
                .evalAsync(RScript.Mode.READ_WRITE, SOURCE, RScript.ReturnType.LIST, names, argument)
                .toCompletableFuture();
        return (connection == null ? throughClient.get() : SHORTCUT.run(connection, names, argument, throughClient))
                .handle((reply, failure) -> {
                    if (isReplyTo(serial, reply)) {
                        return values(reply);
                    }
                    if (failure == null || Outcome.unwrapped(failure) instanceof RedisResponseTimeoutException) {
                        source.distrust((String) names.get(0), sentAt);
                    }
                    throw failure != null
                            ? new CompletionException(failure)
                            : new IllegalStateException(RedisStatus.OUT_OF_STEP);
                });
    }

    private static boolean isReplyTo(long serial, @Nullable Object reply) {
        return reply instanceof List<?> values
                && !values.isEmpty()
                && values.get(values.size() - 1) instanceof byte[] summary
                && summary.length >= Double.BYTES
                && (long) Values.numbers(summary).get() == serial;
    }

    @SuppressWarnings("unchecked")
    private static List<byte[]> values(Object reply) {
        return (List<byte[]>) reply;
    }

    /** The thread that writes commands for this account, if that is known. */
    Executor thread(Account account) {
        RedisConnection connection = source.connectionFor(keys.of(account));
        return connection == null ? Runnable::run : connection.getChannel().eventLoop();
    }

    boolean isClustered() {
        return client.getConfig().isClusterConfig();
    }

    void deleteAll() {
        client.getKeys().unlinkByPattern(keys.pattern());
    }
}
