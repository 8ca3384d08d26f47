package dev.sluice.internal.redis.client;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslHandler;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.DefaultNettyHook;
import org.redisson.client.RedisConnection;
import org.redisson.config.Config;
import org.redisson.connection.MasterSlaveEntry;

/**
 * A client that only Sluice uses, so Sluice may write to its connections directly and replace them.
 * This object's monitor guards the time of the last reconnect, so that many lost replies cause only one.
 */
final class DedicatedClient implements ClientProvider {

    /** The most writes that share a system call. A Cluster has this many senders. */
    private static final int FLUSHES_JOINED = 32;

    private final Redisson client;
    private long lastReconnect = System.nanoTime();
    private volatile @Nullable Throwable tlsFailure;

    DedicatedClient(Config config) {
        config.setNettyHook(new Handlers(config.isClusterConfig()));
        // Lazy, so that one client makes all connection attempts: each new client would start threads and log.
        this.client = (Redisson) Redisson.create(config.setLazyInitialization(true));
    }

    @Override
    public RedissonClient connect() {
        tlsFailure = null;
        try {
            var unused = client.getCommandExecutor().getConnectionManager().getEntrySet();
        } catch (RuntimeException e) {
            Optional.ofNullable(tlsFailure).ifPresent(e::addSuppressed);
            throw e;
        }
        if (!client.getConfig().isClusterConfig()) {
            // Fails on a server without scripts, such as a Sentinel, to which Redisson would resend EVALSHA for ever.
            client.getScript().scriptLoad("return 1");
        }
        return client;
    }

    /** Picks the connection that Redisson used last. It closes any other as idle, despite direct writes. */
    @Override
    public @Nullable RedisConnection connectionFor(String key) {
        RedisConnection latest = null;
        for (RedisConnection connection : connections(key)) {
            if (connection.isActive()
                    && (latest == null || connection.getLastUsageTime() - latest.getLastUsageTime() > 0)) {
                latest = connection;
            }
        }
        return latest;
    }

    /** Replies are matched to commands by order, so a connection that has lost a reply must be replaced. */
    @Override
    public synchronized void reconnect(String key, long sentAt) {
        if (sentAt - lastReconnect > 0) {
            lastReconnect = System.nanoTime();
            connections(key).stream()
                    .filter(RedisConnection::isActive)
                    .forEach(RedisConnection::forceFastReconnectAsync);
        }
    }

    /** Usually one connection, but Redisson opens a second while the first is reconnecting. */
    private Collection<RedisConnection> connections(String key) {
        MasterSlaveEntry master =
                client.getCommandExecutor().getConnectionManager().getEntry(key);
        return master == null
                ? List.of()
                : master.getEntry().getConnectionsHolder().getAllConnections();
    }

    @Override
    public void close() {
        client.shutdown(0, 1, TimeUnit.SECONDS);
    }

    private final class Handlers extends DefaultNettyHook {

        private final boolean cluster;

        Handlers(boolean cluster) {
            this.cluster = cluster;
        }

        @Override
        public void afterChannelInitialization(Channel channel) {
            if (cluster) {
                // A master has many senders with small batches. Batches that leave together then cost one system call.
                channel.pipeline().addFirst(new FlushConsolidationHandler(FLUSHES_JOINED, true));
            }
            ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
            if (tls != null) {
                channel.pipeline().addAfter(tls.name(), null, new TlsFailures());
            }
        }
    }

    /** TLS 1.3 rejects a client's certificate after the handshake, which Redisson reports only as a timeout. */
    private final class TlsFailures extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause.getCause() instanceof SSLException) {
                tlsFailure = cause;
            }
            context.fireExceptionCaught(cause);
        }
    }
}
