package dev.sluice.internal.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Clock;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redis runs a call's script, and a proxy loses the reply. */
class LostReplyTest {

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final AtomicInteger scripts = new AtomicInteger();

    @Test
    void onePermitIsUsed() throws IOException {
        StoreRequest request =
                OutageTest.request(new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate("10/1h")), "k");
        try (ServerSocket proxy = proxy();
                RedisStore store = Stores.instance(
                        Stores.config("spring.data.redis.url=redis://127.0.0.1:" + proxy.getLocalPort()),
                        Clock.systemUTC())) {
            assertThat(store.submit(request).join().first().receipt())
                    .as("decided without Redis")
                    .isNotInstanceOf(Receipt.Position.class);
            await().until(store::isAvailable);

            Balance next = store.submit(request).join().balances().get(0);

            assertThat(next.receipt()).isInstanceOf(Receipt.Position.class);
            assertThat(next.remaining()).isEqualTo(8);
            assertThat(scripts).hasValue(2);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends by failing, when its socket is closed.
    private ServerSocket proxy() throws IOException {
        ServerSocket proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.submit(() -> {
            while (true) {
                relay(proxy.accept(), new Socket(proxy.getInetAddress(), server.port()));
            }
        });
        return proxy;
    }

    /** The connection that carries the limit's first script is closed in place of the reply. */
    private void relay(Socket client, Socket redis) {
        AtomicBoolean doomed = new AtomicBoolean();
        threads.execute(() -> copy(client, redis, command -> {
            if (command.contains(":limit:") && scripts.incrementAndGet() == 1) {
                doomed.set(true);
            }
            return true;
        }));
        threads.execute(() -> copy(redis, client, reply -> !doomed.get()));
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) {
        byte[] buffer = new byte[65_536];
        try (to) {
            int length;
            while ((length = from.getInputStream().read(buffer)) > 0
                    && passes.test(new String(buffer, 0, length, ISO_8859_1))) {
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException e) {
            // The other direction has closed the connection.
        }
    }
}
