package dev.sluice.internal.redis;

import static org.hamcrest.Matchers.containsString;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.util.FileSystemUtils;

/** A real {@code redis-server} on a free loopback port. */
public final class RedisServer implements AutoCloseable {

    /** Below the ports that systems give to outgoing connections. */
    private static final int FIRST_PORT = 12_000;

    private static final int PORTS = 20_000;
    private static final AtomicInteger nextPort =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    private final int port;
    private final Path directory;
    private final List<String> options;
    private Process process;

    private RedisServer(int port, Path directory, List<String> options) {
        this.port = port;
        this.directory = directory;
        this.options = options;
    }

    /** Starts a server with these extra command-line options, and waits until it listens. */
    public static RedisServer start(String... options) {
        try {
            var server = new RedisServer(freePort(), Files.createTempDirectory("sluice-redis"), List.of(options));
            server.restart();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One cluster node with all the slots: it refuses keys of two slots, as a sharded service behind one address does. */
    public static RedisServer startSharded(String... options) throws IOException {
        List<String> all = new ArrayList<>(List.of("--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1"));
        all.addAll(List.of("--cluster-port", String.valueOf(freePort())));
        all.addAll(List.of(options));
        RedisServer server = start(all.toArray(String[]::new));
        server.takeAllSlots();
        return server;
    }

    void takeAllSlots() {
        cli(Stream.concat(
                        Stream.of("CLUSTER", "ADDSLOTS"),
                        IntStream.range(0, 16384).mapToObj(String::valueOf))
                .toArray(String[]::new));
        Awaitility.await().until(() -> cli("CLUSTER", "INFO").contains("cluster_state:ok"));
    }

    /** Not the system's choice, which it may give out again, or to a connection, before the server has bound it. */
    public static int freePort() throws IOException {
        for (int attempt = 1; ; attempt++) {
            int port = FIRST_PORT + nextPort.getAndIncrement() % PORTS;
            try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException e) {
                if (attempt == PORTS) {
                    throw e;
                }
            }
        }
    }

    public int port() {
        return port;
    }

    public String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** Starts it again, empty, on the same port. */
    public void restart() {
        kill();
        var command = new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--save", ""));
        command.addAll(List.of("--port", String.valueOf(port), "--dir", directory.toString()));
        command.addAll(options);
        Path log = directory.resolve("redis.log");
        try {
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException("The tests need redis-server on the PATH; bin/test installs it", e);
        }
        Awaitility.await("the log of redis-server")
                .pollInterval(10, TimeUnit.MILLISECONDS)
                .until(() -> Files.readString(log), containsString("Ready to accept"));
    }

    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    public long scriptCalls() {
        return Long.parseLong(cli("INFO", "commandstats").replaceFirst("(?s).*cmdstat_evalsha:calls=(\\d+).*", "$1"));
    }

    /** Leaves its connections open but unanswered, until {@link #thaw}. */
    public void freeze() {
        run(List.of("sh", "-c", "kill -STOP " + process.pid()));
    }

    public void thaw() {
        run(List.of("sh", "-c", "kill -CONT " + process.pid()));
    }

    /** Runs one command through {@code redis-cli} and returns what it printed. */
    public String cli(String... arguments) {
        var command = new ArrayList<>(List.of("redis-cli", "-p", String.valueOf(port)));
        command.addAll(List.of(arguments));
        return run(command);
    }

    private static String run(List<String> command) {
        try {
            Process child =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            return new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
