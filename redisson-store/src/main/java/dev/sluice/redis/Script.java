package dev.sluice.redis;

import dev.sluice.pipeline.Outcome;
import dev.sluice.store.Account;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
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
import org.redisson.api.options.OptionalOptions;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisResponseTimeoutException;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.ConstantDelay;
import org.springframework.core.io.ClassPathResource;

/** Sends batches to Redis, each at most once. */
final class Script {

    private static final String SOURCE = Stream.of(
                    "prelude", "bucket", "fixed-window", "sliding-log", "blockable", "warming-bucket", "apply")
            .map(Script::source)
            .collect(Collectors.joining("\n"));

    private static final Shortcut SHORTCUT = new Shortcut(SOURCE);

    private static final String HEARTBEAT = source("heartbeat");
    private static final String BOARD = source("board");

    /** Redisson's timers run on through a pause of this JVM, so for calls they only back up the lane's deadline. */
    private static final Duration CALL_TIMEOUT = Duration.ofMinutes(1);

    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);

    private final AtomicLong serials = new AtomicLong();
    private final RedisSource source;
    private final RedissonClient client;
    private final RScript calls;
    private final RScript probes;
    private final Keys keys;
    private final boolean clientClock;

    Script(RedisSource source, RedisSettings settings) {
        this.source = source;
        this.client = source.connect();
        this.calls = handle(client, CALL_TIMEOUT.plus(settings.timeout()));
        this.probes = handle(client, PROBE_TIMEOUT.plus(settings.timeout()));
        this.keys = new Keys(settings.namespace());
        this.clientClock = settings.clientClock();
    }

    CompletableFuture<List<byte[]>> send(Batch batch, long now, boolean probe) {
        long serial = serials.incrementAndGet();
        List<Object> names = batch.keys(keys);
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
    Executor courier(Account account) {
        RedisConnection connection = source.connectionFor(keys.of(account));
        return connection == null ? Runnable::run : connection.getChannel().eventLoop();
    }

    boolean isClustered() {
        return client.getConfig().isClusterConfig();
    }

    /** Completes with the number of instances that are alive. */
    CompletableFuture<Long> beat(String instance, Clock clock) {
        String seconds = clientClock ? Long.toString(clock.instant().getEpochSecond()) : "";
        return chore(HEARTBEAT, RScript.ReturnType.LONG, keys.fleet(), Stream.of(instance, seconds));
    }

    CompletableFuture<List<String>> board(List<String> arguments, Clock clock) {
        Stream<String> all =
                Stream.concat(Stream.of(clientClock ? Long.toString(clock.millis()) : ""), arguments.stream());
        return this.<List<byte[]>>chore(BOARD, RScript.ReturnType.LIST, keys.board(), all)
                .thenApply(reply -> reply.stream()
                        .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                        .toList());
    }

    /** Composed, since Redisson throws some failures at once. */
    private <T> CompletableFuture<T> chore(
            String script, RScript.ReturnType type, String key, Stream<String> arguments) {
        Object[] encoded =
                arguments.map(text -> text.getBytes(StandardCharsets.UTF_8)).toArray();
        return CompletableFuture.completedFuture(List.<Object>of(key))
                .thenCompose(names -> probes.evalAsync(RScript.Mode.READ_WRITE, script, type, names, encoded));
    }

    void deleteAll() {
        client.getKeys().unlinkByPattern(keys.pattern());
    }

    private static RScript handle(RedissonClient client, Duration timeout) {
        return client.getScript(OptionalOptions.defaults()
                .codec(ByteArrayCodec.INSTANCE)
                .retryAttempts(0)
                .retryDelay(new ConstantDelay(timeout))
                .timeout(timeout));
    }

    private static String source(String name) {
        try (InputStream in = new ClassPathResource(name + ".lua", Script.class).getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
