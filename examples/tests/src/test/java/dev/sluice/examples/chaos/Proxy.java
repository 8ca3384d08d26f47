package dev.sluice.examples.chaos;

import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Stands before Redis. It passes every command on, and can mistreat the replies. */
final class Proxy implements AutoCloseable {

    enum Replies {
        PASSED(0),
        /** Within the timeout. */
        SLOWED(20),
        /** Still within it, but too slow for a crowd. */
        VERY_SLOW(150),
        DELAYED(1500),
        /** The connection stays open, so later replies seem to answer earlier commands. */
        DROPPED(0),
        /** The connection is closed in place of a reply. */
        CUT(0);

        final long millis;

        Replies(long millis) {
            this.millis = millis;
        }
    }

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Replies replies = Replies.PASSED;

    Proxy(RedisServer redis) throws IOException {
        var unused = threads.submit(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), redis.port());
                var unusedCommands = threads.submit(() -> pump(client, server, () -> Replies.PASSED));
                var unusedReplies = threads.submit(() -> pump(server, client, () -> replies));
            }
            return null;
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void set(Replies treatment) {
        replies = treatment;
    }

    private static Void pump(Socket from, Socket to, Supplier<Replies> treatment) throws IOException {
        // Each piece is delayed from when it came, or the delays of replies that follow closely would add up.
        ExecutorService writer = Executors.newSingleThreadExecutor();
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[65_536];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                Replies now = treatment.get();
                if (now == Replies.CUT) {
                    break;
                }
                if (now != Replies.DROPPED) {
                    long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(now.millis);
                    byte[] piece = Arrays.copyOf(buffer, length);
                    var unused = writer.submit(() -> {
                        TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
                        to.getOutputStream().write(piece);
                        return null;
                    });
                }
            }
        } finally {
            writer.shutdownNow();
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
