package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real nginx on a free loopback port, as a reverse proxy that appends to {@code X-Forwarded-For}. */
final class Nginx implements AutoCloseable {

    private static final String CONFIGURATION = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log stderr;
            events {}
            http {
              access_log off;
              client_body_temp_path body;
              proxy_temp_path proxy;
              fastcgi_temp_path fastcgi;
              scgi_temp_path scgi;
              uwsgi_temp_path uwsgi;
              server {
                listen 127.0.0.1:%d;
                location / {
                  proxy_pass %s;
                  proxy_http_version 1.1;
                  proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                }
              }
            }
            """;

    private final int port = RedisServer.freePort();
    private final Process process;

    /** Starts it in front of {@code upstream}, with its files in {@code directory}. */
    Nginx(App upstream, Path directory) throws IOException {
        Path configuration =
                Files.writeString(directory.resolve("nginx.conf"), CONFIGURATION.formatted(port, upstream.url()));
        Path log = directory.resolve("nginx.log");
        // Debian keeps it off an ordinary user's PATH.
        String program = Files.isExecutable(Path.of("/usr/sbin/nginx")) ? "/usr/sbin/nginx" : "nginx";
        process = new ProcessBuilder(program, "-p", directory.toString(), "-c", configuration.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        // It writes this file once it listens.
        await().until(() -> !process.isAlive() || Files.exists(directory.resolve("nginx.pid")));
        assertThat(process.isAlive())
                .as("nginx is running: %s", Files.readString(log))
                .isTrue();
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
