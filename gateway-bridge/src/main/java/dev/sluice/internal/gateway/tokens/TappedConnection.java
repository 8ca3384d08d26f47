package dev.sluice.internal.gateway.tokens;

import io.netty.channel.Channel;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.ByteBufFlux;
import reactor.netty.Connection;
import reactor.netty.NettyInbound;
import reactor.netty.NettyOutbound;

/**
 * A connection to the upstream that shows the response's bytes to a reader as they pass. The gateway copies the body
 * from the connection outside the route's filters, where a response decorator of theirs would never be called.
 */
record TappedConnection(Connection upstream, ResponseReader reader) implements Connection, NettyInbound {

    @Override
    public NettyInbound inbound() {
        return this;
    }

    @Override
    public ByteBufFlux receive() {
        return ByteBufFlux.fromInbound(
                upstream.inbound()
                        .receive()
                        .doOnNext(bytes -> reader.accept(bytes.nioBuffer()))
                        .doOnComplete(reader::completed)
                        .doFinally(signal -> reader.close()),
                channel().alloc());
    }

    @Override
    public Flux<?> receiveObject() {
        return upstream.inbound().receiveObject();
    }

    @Override
    public NettyInbound withConnection(Consumer<? super Connection> action) {
        upstream.inbound().withConnection(action);
        return this;
    }

    @Override
    public NettyOutbound outbound() {
        return upstream.outbound();
    }

    @Override
    public Channel channel() {
        return upstream.channel();
    }

    @Override
    public boolean isPersistent() {
        return upstream.isPersistent();
    }

    @Override
    public Mono<Void> onTerminate() {
        return upstream.onTerminate();
    }

    @Override
    public boolean isDisposed() {
        return upstream.isDisposed();
    }

    @Override
    public void dispose() {
        upstream.dispose();
    }
}
