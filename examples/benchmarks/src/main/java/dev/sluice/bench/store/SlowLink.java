package dev.sluice.bench.store;

import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.tcp.TcpClient;
import reactor.netty.tcp.TcpServer;

/** Stands before Redis, and holds each reply back without holding up the next. */
final class SlowLink implements AutoCloseable {

    private final DisposableServer server;

    SlowLink(RedisServer redis, Duration delay) {
        server = TcpServer.create()
                .host("127.0.0.1")
                .handle((commands, replies) -> TcpClient.newConnection()
                        .host("127.0.0.1")
                        .port(redis.port())
                        .connect()
                        .flatMap(upstream -> Mono.firstWithSignal(
                                upstream.outbound()
                                        .sendByteArray(commands.receive().asByteArray())
                                        .then(),
                                replies.sendByteArray(upstream.inbound()
                                                .receive()
                                                .asByteArray()
                                                .flatMapSequential(reply ->
                                                        Mono.delay(delay).thenReturn(reply)))
                                        .then())))
                .bindNow();
    }

    String url() {
        return "redis://127.0.0.1:" + server.port();
    }

    /** The median time of a PING on a plain socket, which no client can beat. */
    double roundTripMicros() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.setTcpNoDelay(true);
            long[] nanos = new long[41];
            for (int i = 0; i < nanos.length; i++) {
                long start = System.nanoTime();
                socket.getOutputStream().write("PING\r\n".getBytes(StandardCharsets.US_ASCII));
                socket.getInputStream().readNBytes("+PONG\r\n".length());
                nanos[i] = System.nanoTime() - start;
            }
            Arrays.sort(nanos);
            return nanos[nanos.length / 2] / 1000.0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
