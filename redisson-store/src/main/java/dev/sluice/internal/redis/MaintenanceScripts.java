package dev.sluice.internal.redis;

import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The scripts that run in the background and decide no call. */
final class MaintenanceScripts {

    private static final String HEARTBEAT = ScriptRunner.source("heartbeat");
    private static final String SHARED_MAP = ScriptRunner.source("shared-map");
    private static final String RESETS = ScriptRunner.source("resets");
    private static final String OWNER = ScriptRunner.source("owner");
    private static final String EVICTIONS = ScriptRunner.source("evictions");

    private final ScriptRunner lua;
    private final RedisKeys keys;
    private final boolean clientClock;
    private final Clock clock;

    MaintenanceScripts(BatchScript script, RedisSettings settings, Clock clock) {
        this.lua = script.background;
        this.keys = script.keys;
        this.clientClock = settings.clientClock();
        this.clock = clock;
    }

    /** Completes with the number of instances that are alive. */
    CompletableFuture<Long> beat(String instance) {
        String seconds = clientClock ? Long.toString(clock.instant().getEpochSecond()) : "";
        return run(HEARTBEAT, keys.fleet(), Stream.of(instance, seconds))
                .thenApply(reply -> Long.valueOf(reply.get(0)));
    }

    /** Completes with the shared map's version, followed by its entries if they have changed. */
    CompletableFuture<List<String>> sharedMap(List<String> arguments) {
        Stream<String> all =
                Stream.concat(Stream.of(clientClock ? Long.toString(clock.millis()) : ""), arguments.stream());
        return run(SHARED_MAP, keys.sharedMap(), all).thenApply(reply -> marked("board", reply));
    }

    /** Posts this instance's resets. Completes with the number of posts so far, followed by the unread posts. */
    CompletableFuture<List<String>> resets(String lastSeenCount, String own) {
        return run(RESETS, keys.resets(), Stream.of(lastSeenCount, own)).thenApply(reply -> marked("resets", reply));
    }

    /** Completes with the application that owns the namespace, which is this one unless another was first. */
    CompletableFuture<String> claim(String application) {
        return run(OWNER, keys.owner(), Stream.of(application))
                .thenApply(reply -> marked("owner", reply).get(0));
    }

    /** Completes with the id and eviction count of the tag's server, or with an empty list if INFO is denied. */
    CompletableFuture<List<String>> evictions(int tag) {
        return run(EVICTIONS, keys.unused(tag), Stream.of()).thenApply(reply -> marked("evictions", reply));
    }

    private static List<String> marked(String mark, List<String> reply) {
        if (!reply.get(0).equals(mark)) {
            throw new IllegalStateException(RedisStatus.OUT_OF_STEP);
        }
        return reply.subList(1, reply.size());
    }

    private CompletableFuture<List<String>> run(String script, String key, Stream<String> arguments) {
        Object[] encoded =
                arguments.map(text -> text.getBytes(StandardCharsets.UTF_8)).toArray();
        return lua.<List<byte[]>>run(script, List.of(key), encoded)
                .thenApply(reply -> reply.stream()
                        .map(bytes -> new String(bytes, StandardCharsets.UTF_8))
                        .toList());
    }
}
