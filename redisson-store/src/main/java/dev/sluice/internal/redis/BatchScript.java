package dev.sluice.internal.redis;

import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.redis.client.ClientProvider;
import dev.sluice.internal.redis.client.RedisErrors;
import dev.sluice.internal.store.UsageKey;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisResponseTimeoutException;

/** Runs the Lua script that applies a batch. Never retries a batch that Redis may have run. */
final class BatchScript {

    private static final String SOURCE = ScriptRunner.source("prelude")
            + Stream.of("bucket", "sliding-log", "fixed-window", "leases", "blockable", "warming-bucket", "rewind")
                    .map(name -> "if name == '" + name + "' then\n" + ScriptRunner.source(name) + "\nend\n")
                    .collect(Collectors.joining("", "\nlocal function module(name, inner)\n", "end\n"))
            + ScriptRunner.source("apply");

    private static final DirectEvalsha DIRECT = new DirectEvalsha(SOURCE);

    /** Only a backstop for the sender's deadline: Redisson's timers count a pause of this JVM against Redis. */
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

    final RedisKeys keys;

    /** Runs probes and maintenance scripts, with a short timeout. */
    final ScriptRunner background;

    private final AtomicLong serials = new AtomicLong();
    private final Map<RedisConnection, ConnectionWindow> windows = Collections.synchronizedMap(new WeakHashMap<>());
    private final ClientProvider source;
    private final RedissonClient client;
    private final ScriptRunner calls;
    private final boolean clientClock;
    private final boolean clustered;

    /** May block, and throws while Redis cannot be reached. */
    BatchScript(ClientProvider source, RedisSettings settings) {
        this.source = source;
        this.client = source.connect();
        this.calls = new ScriptRunner(client, source.commandExecutor(), CALL_TIMEOUT.plus(settings.timeout()));
        this.background =
                new ScriptRunner(client, source.commandExecutor(), ScriptRunner.GRACE.plus(settings.timeout()));
        this.keys = new RedisKeys(settings.namespace());
        this.clientClock = settings.clientClock();
        this.clustered = client.getConfig().isClusterConfig() || refusesKeysOfSeveralSlots();
    }

    /** Detects a sharded Redis behind one address. Redisson's own check uses keys that an ACL may deny. */
    private boolean refusesKeysOfSeveralSlots() {
        List<Object> names = IntStream.range(0, RedisKeys.TAG_COUNT)
                .<Object>mapToObj(keys::unused)
                .toList();
        try {
            background.run("return redis.call('MGET', unpack(KEYS))", names).join();
            return false;
        } catch (CompletionException e) {
            if (RedisErrors.summary(e).matches("(?is).*(CROSSSLOT|same (hash )?slot).*")) {
                return true;
            }
            throw e;
        }
    }

    CompletableFuture<List<byte[]>> send(Batch batch, long now, boolean probe) {
        long serial = serials.incrementAndGet();
        List<Object> names = batch.redisKeys;
        long sentAt = System.nanoTime();
        byte[] argument = BatchEncoder.of(batch, serial, now, clientClock);
        RedisConnection connection = probe ? null : source.connectionFor((String) names.get(0));
        Supplier<CompletableFuture<Object>> throughClient =
                () -> (probe ? background : calls).run(SOURCE, names, argument);
        return (connection == null ? throughClient.get() : DIRECT.run(connection, names, argument, throughClient))
                .handle((reply, failure) -> {
                    if (isReplyTo(serial, reply)) {
                        return values(reply);
                    }
                    if (failure == null || Throwables.futureCause(failure) instanceof RedisResponseTimeoutException) {
                        source.reconnect((String) names.get(0), sentAt);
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
                && (long) UsageDecoder.numbers(summary).get() == serial;
    }

    @SuppressWarnings("unchecked")
    private static List<byte[]> values(Object reply) {
        return (List<byte[]>) reply;
    }

    /** The event loop of this key's connection, or the calling thread if the connection is not accessible. */
    Executor thread(UsageKey usageKey) {
        RedisConnection connection = source.connectionFor(keys.of(usageKey));
        return connection == null ? Runnable::run : connection.getChannel().eventLoop();
    }

    /** The window of this key's connection, or one of its own if the connection is not accessible. */
    ConnectionWindow window(UsageKey usageKey) {
        RedisConnection connection = source.connectionFor(keys.of(usageKey));
        return connection == null
                ? new ConnectionWindow()
                : windows.computeIfAbsent(connection, same -> new ConnectionWindow());
    }

    boolean isClustered() {
        return clustered;
    }

    void deleteAll() {
        if (clustered && !client.getConfig().isClusterConfig()) {
            // Redisson takes this sharded Redis for a single server, and would mix slots in one command.
            IntStream.range(0, RedisKeys.TAG_COUNT)
                    .forEach(tag -> client.getKeys().unlinkByPattern(keys.pattern(tag)));
        } else {
            client.getKeys().unlinkByPattern(keys.pattern());
        }
    }
}
