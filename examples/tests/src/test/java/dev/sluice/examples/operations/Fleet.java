package dev.sluice.examples.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.sluice.examples.App;
import dev.sluice.examples.Reply;
import dev.sluice.examples.Request;
import dev.sluice.examples.Shared;
import dev.sluice.internal.redis.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Two gateways on one Redis and one Config server, under traffic. Started on first use, and ended with the tests. */
final class Fleet {

    private static final Path SETTINGS;
    private static final App CONFIG;
    private static final RedisServer REDIS = Shared.startRedis();
    private static final HttpServer UPSTREAM;

    /** The upstream answers these paths with 500, except for the background traffic. */
    static final Set<String> FAILING = ConcurrentHashMap.newKeySet();

    /** What the background traffic has been answered. */
    static final Set<Integer> STATUSES = ConcurrentHashMap.newKeySet();

    static final App A;
    static final App B;

    static {
        try {
            SETTINGS = Files.createDirectories(Path.of("target", App.LINE, "config"))
                    .toAbsolutePath()
                    .resolve("gateway.properties");
            Files.writeString(SETTINGS, "");
            CONFIG = App.launch(
                    "scenarios/config-server",
                    List.of(
                            "--server.address=127.0.0.1",
                            "--spring.profiles.active=native",
                            "--spring.cloud.config.server.native.search-locations="
                                    + SETTINGS.getParent().toUri()));
            UPSTREAM = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        UPSTREAM.createContext("/", exchange -> {
            // Otherwise it now and then closes a connection that the gateway is about to use again.
            exchange.getResponseHeaders().set("Connection", "close");
            boolean fails = FAILING.contains(exchange.getRequestURI().getPath())
                    && !exchange.getRequestHeaders().containsKey("X-Traffic");
            exchange.sendResponseHeaders(fails ? 500 : 200, -1);
            exchange.close();
        });
        UPSTREAM.start();
        CONFIG.awaitReady();
        A = launch("SLUICE_ADMIN");
        B = launch("SLUICE_ADMIN");
        for (App gateway : List.of(A.awaitReady(), B.awaitReady())) {
            Request request = gateway.get("/algorithms/token-bucket").header("X-Traffic", "steady");

            Thread traffic = new Thread(() -> keepCalling(request));
            traffic.setDaemon(true);
            traffic.start();
        }
    }

    private Fleet() {}

    /** Another gateway, whose user {@code admin} has this role. */
    static App launch(String role) {
        return App.launch(
                "gateway",
                List.of(
                        "--shop.url=http://127.0.0.1:" + UPSTREAM.getAddress().getPort(),
                        "--sluice.store=redis",
                        "--spring.data.redis.url=" + REDIS.url(),
                        "--spring.cloud.config.enabled=true",
                        "--spring.config.import=configserver:" + CONFIG.url(),
                        "--management.endpoints.web.exposure.include=sluice,prometheus,refresh",
                        "--spring.security.user.password=secret",
                        "--spring.security.user.roles=" + role,
                        "--resilience4j.circuitbreaker.instances.own.failure-rate-threshold=50"));
    }

    /** Makes these the Config server's properties, and has the gateways fetch them. */
    static void configure(String... properties) throws IOException {
        // Spring Cloud keeps the old properties of a file that has become empty.
        Files.writeString(SETTINGS, "kept=true\n" + String.join("\n", properties));
        for (App gateway : List.of(A, B)) {
            assertThat(gateway.post("/actuator/refresh").json("{}").send().status())
                    .isEqualTo(200);
        }
    }

    /** @param body JSON, with single quotes for double ones */
    static Reply write(App gateway, String action, String body) {
        return gateway.post("/actuator/sluice/" + action)
                .signedIn("admin")
                .json(body.replace('\'', '"'))
                .send();
    }

    static String read(App gateway, String path) {
        return gateway.get("/actuator/sluice" + path).signedIn("admin").send().body();
    }

    static String scrape(App gateway) {
        return gateway.get("/actuator/prometheus").send().body();
    }

    private static void keepCalling(Request request) {
        try {
            while (true) {
                STATUSES.add(request.send().status());
                LockSupport.parkNanos(50_000_000);
            }
        } catch (UncheckedIOException ended) {
            STATUSES.add(0);
        }
    }
}
