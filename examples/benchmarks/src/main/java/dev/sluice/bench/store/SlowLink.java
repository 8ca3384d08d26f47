package dev.sluice.bench.store;

import dev.sluice.internal.redis.RedisServer;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.tcp.TcpClient;
import reactor.netty.tcp.TcpServer;

/** Stands before Redis, and holds each reply back for a millisecond without holding up the next. */
final class SlowLink implements AutoCloseable {

    private final DisposableServer server;

    SlowLink(RedisServer redis) {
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
                                                .flatMapSequential(reply -> Mono.delay(Duration.ofMillis(1))
                                                        .thenReturn(reply)))
                                        .then())))
                .bindNow();
    }

    String url() {
        return "redis://127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
