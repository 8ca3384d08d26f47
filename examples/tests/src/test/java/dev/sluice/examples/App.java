package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A packaged example, running as a process of its own on a free loopback port. */
public final class App implements AutoCloseable {

    /** The Spring Boot line under test, such as {@code boot-3.5}. */
    public static final String LINE = System.getProperty("line", "boot-4.2");

    private final String name;
    private final int port;
    private final Path log;
    private final Process process;

    private App(String name, List<String> jvmOptions, List<String> arguments) throws IOException {
        this.name = name;
        port = RedisServer.freePort();
        log = Files.createDirectories(Path.of("target", LINE, "logs"))
                .resolve(Path.of(name).getFileName() + "-" + port + ".log");
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // These processes are many and short-lived, so start-up counts for more than peak speed.
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-jar", jar(name).toString(), "--server.port=" + port));
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Launches the example in the folder {@code name}. It does not wait, so that several can start side by side. */
    public static App launch(String name, List<String> arguments) {
        return launch(name, List.of(), arguments);
    }

    static App launch(String name, List<String> jvmOptions, List<String> arguments) {
        try {
            return new App(name, jvmOptions, arguments);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path jar(String name) {
        return Path.of("..", name, "target", LINE, Path.of(name).getFileName() + ".jar");
    }

    /** Waits until it serves requests. If it exits instead, fails at once with its log. */
    public App awaitReady() {
        await(name + ", logging to " + log.toAbsolutePath())
                .atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .until(() -> !process.isAlive() || log().contains("Application in "));
        assertThat(process.isAlive())
                .withFailMessage(() -> name + " exited:\n" + log())
                .isTrue();
        return this;
    }

    public long pid() {
        return process.pid();
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public Request get(String path) {
        return Request.of("GET", url() + path);
    }

    public Request post(String path) {
        return Request.of("POST", url() + path);
    }

    public String log() {
        try {
            // Unlike readString, this survives a character that is only half written.
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
