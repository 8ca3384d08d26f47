package dev.sluice.redis;

import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.redisson.api.RScript;
import org.redisson.api.RedissonClient;

/** The scripts that run in the background and decide no call. */
final class Chores {

    private static final String HEARTBEAT = Lua.source("heartbeat");
    private static final String BOARD = Lua.source("board");

    private static final String RESETS = Lua.source("resets");

    private final RScript runner;
    private final Keys keys;
    private final boolean clientClock;
    private final Clock clock;

    Chores(RedissonClient client, Keys keys, RedisSettings settings, Clock clock) {
        this.runner = Lua.runner(client, Lua.GRACE.plus(settings.timeout()));
        this.keys = keys;
        this.clientClock = settings.clientClock();
        this.clock = clock;
    }

    /** Completes with the number of instances that are alive. */
    CompletableFuture<Long> beat(String instance) {
        String seconds = clientClock ? Long.toString(clock.instant().getEpochSecond()) : "";
        return run(HEARTBEAT, RScript.ReturnType.LONG, keys.fleet(), Stream.of(instance, seconds));
    }

    CompletableFuture<List<String>> board(List<String> arguments) {
        Stream<String> all =
                Stream.concat(Stream.of(clientClock ? Long.toString(clock.millis()) : ""), arguments.stream());
        return texts(BOARD, keys.board(), all);
    }

    CompletableFuture<List<String>> resets(String heard, String own) {
        return texts(RESETS, keys.resets(), Stream.of(heard, own));
    }

    private CompletableFuture<List<String>> texts(String script, String key, Stream<String> arguments) {
        return this.<List<byte[]>>run(script, RScript.ReturnType.LIST, key, arguments)
                .thenApply(reply -> reply.stream()
                        .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                        .toList());
    }

    /** Composed, since Redisson throws some failures at once. */
    private <T> CompletableFuture<T> run(String script, RScript.ReturnType type, String key, Stream<String> arguments) {
        Object[] encoded =
                arguments.map(text -> text.getBytes(StandardCharsets.UTF_8)).toArray();
        return CompletableFuture.completedFuture(List.<Object>of(key))
                .thenCompose(names -> runner.evalAsync(RScript.Mode.READ_WRITE, script, type, names, encoded));
    }
}
