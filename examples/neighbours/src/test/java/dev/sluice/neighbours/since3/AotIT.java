package dev.sluice.neighbours.since3;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Generated bean definitions lack much of what parsed ones have, such as the annotations of a bean's method. */
class AotIT {

    @Test
    void aControllerIsGuarded(@TempDir Path output) throws Exception {
        try (AotProcess shop = new AotProcess(AotShop.class, output)) {
            shop.start("--sluice.limits.items.rate=2/h");

            assertThat(shop.get("/limited/pen")).isEqualTo("200 pen");
            assertThat(shop.get("/limited/pen")).as("the rate set at start-up").isEqualTo("200 pen");
            assertThat(shop.get("/limited/pen")).startsWith("429 ");
            assertThat(shop.get("/limited/ink")).isEqualTo("200 ink");

            for (int i = 0; i < 3; i++) {
                assertThat(shop.get("/protected/unknown")).isEqualTo("404 no such item");
            }
            assertThat(shop.get("/protected/pen")).isEqualTo("200 pen");

            for (int i = 0; i < 2; i++) {
                assertThat(shop.get("/protected/broken")).isEqualTo("200 broken: IllegalStateException");
            }
            assertThat(shop.get("/protected/pen")).isEqualTo("200 pen: CircuitOpenException");
        }
    }

    @Test
    void routeBeansAreGuarded(@TempDir Path output) throws Exception {
        DisposableServer upstream = HttpServer.create()
                .host("127.0.0.1")
                .handle((request, response) -> response.status(request.uri().endsWith("broken") ? 500 : 200)
                        .sendString(Mono.just("up")))
                .bindNow();
        try (AotProcess gateway = new AotProcess(
                AotGateway.class, output, "--libraries=GATEWAY", "--spring.main.web-application-type=reactive")) {
            gateway.start("--upstream=http://127.0.0.1:" + upstream.port());

            assertThat(gateway.get("/limited")).isEqualTo("200 up");
            assertThat(gateway.get("/limited")).isEqualTo("200 up");
            assertThat(gateway.get("/limited")).startsWith("429 ");

            assertThat(gateway.get("/protected/pen")).isEqualTo("200 up");
            assertThat(gateway.get("/protected/broken")).isEqualTo("200 busy");
            assertThat(gateway.get("/protected/pen")).isEqualTo("200 busy");
        } finally {
            upstream.disposeNow();
        }
    }
}
