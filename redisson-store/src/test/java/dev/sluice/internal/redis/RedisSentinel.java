package dev.sluice.internal.redis;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A master, its replica and one Sentinel, on loopback. */
public final class RedisSentinel implements AutoCloseable {

    public final RedisServer master = RedisServer.start("--repl-diskless-sync-delay", "0");
    public final RedisServer replica = RedisServer.start("--replicaof", "127.0.0.1", String.valueOf(master.port()));

    public final int port = RedisServer.freePort();
    private final Path settings = Files.createTempFile("sluice-sentinel", ".conf");
    private final Process sentinel;

    /** @param lines more of the Sentinel's configuration */
    public RedisSentinel(String... lines) throws IOException {
        await().until(() -> replica.cli("INFO", "replication").contains("master_link_status:up"));
        Files.writeString(settings, """
                bind 127.0.0.1
                port %d
                sentinel monitor main 127.0.0.1 %d 1
                sentinel down-after-milliseconds main 1000
                """.formatted(port, master.port()) + String.join("\n", lines));
        sentinel = new ProcessBuilder("redis-server", settings.toString(), "--sentinel")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        await().until(() -> Files.readString(settings).contains("known-replica"));
    }

    public String[] properties() {
        return new String[] {
            "spring.data.redis.sentinel.master=main", "spring.data.redis.sentinel.nodes=127.0.0.1:" + port
        };
    }

    @Override
    public void close() throws IOException {
        sentinel.destroyForcibly().onExit().join();
        Files.delete(settings);
        replica.close();
        master.close();
    }
}
