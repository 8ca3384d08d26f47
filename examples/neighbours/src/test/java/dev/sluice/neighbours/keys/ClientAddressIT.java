package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Server;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A client cannot choose its {@code ip}, whatever the server makes of forwarded headers. */
class ClientAddressIT {

    private static final String XFF = "X-Forwarded-For";
    private static final String PEER = "127.0.0.1";

    @RestController
    static class Api {
        @GetMapping("/")
        @RateLimited(rate = "0/1h", key = "ip")
        public Mono<String> get() {
            return Mono.just("ok");
        }
    }

    static Stream<Arguments> serversAndStrategies() {
        return Server.all().stream()
                .flatMap(server -> Stream.of(
                                "spring.main.cloud-platform=kubernetes", "server.forward-headers-strategy=framework")
                        .map(strategy -> Arguments.of(server, strategy)));
    }

    @ParameterizedTest
    @MethodSource("serversAndStrategies")
    void onlyTrustedProxiesAreBelieved(Server server, String strategy) {
        try (App app = App.on(server, Api.class, RefusedKeys.class)
                .properties(strategy)
                .start()) {
            if (server.name().endsWith("TOMCAT") && strategy.endsWith("kubernetes")) {
                // Until Sluice is told the proxies, Tomcat's own list of them counts.
                assertThat(ip(app, XFF, "192.0.2.66, 203.0.113.7")).isEqualTo("203.0.113.7");
            } else {
                assertThat(ip(app, XFF, "192.0.2.66, 203.0.113.7")).isEqualTo(PEER);
                assertThat(ip(app, "Forwarded", "for=192.0.2.66")).isEqualTo(PEER);
            }

            trust(app, "10.0.0.0/8", XFF);
            assertThat(ip(app, XFF, "192.0.2.66")).isEqualTo(PEER);
            assertThat(ip(app, XFF, "192.0.2.66, 10.0.0.1")).isEqualTo(PEER);

            trust(app, PEER, XFF);
            assertThat(ip(app, XFF, "192.0.2.66, 203.0.113.7")).isEqualTo("203.0.113.7");
            assertThat(ip(app, XFF, "192.0.2.66, 192.168.0.5")).isEqualTo("192.168.0.5");
            assertThat(ip(app, XFF, "192.0.2.66", XFF, "203.0.113.7")).isEqualTo("203.0.113.7");
            assertThat(ip(app, XFF, "203.0.113.7", "Forwarded", "for=192.0.2.66"))
                    .isEqualTo("203.0.113.7");

            trust(app, PEER, "Forwarded");
            assertThat(ip(app, XFF, "192.0.2.66", "Forwarded", "for=203.0.113.7"))
                    .isEqualTo("203.0.113.7");
        }
    }

    @Test
    void whatAClientPutsIntoForwardedIsNotTakenForItsAddress() {
        try (App app = App.on(Server.NETTY, Api.class, RefusedKeys.class).start()) {
            trust(app, PEER, "Forwarded");
            assertAll(Stream.of(
                            "proto=http;host=for=192.0.2.66;for=\"203.0.113.7:44738\"",
                            "for=203.0.113.7;host=\"a,for=192.0.2.66\"",
                            "host=\"a;for=192.0.2.66;b\";for=203.0.113.7",
                            "for=203.0.113.7;host=\"a\\\",for=192.0.2.66;b=\\\\\"",
                            "x-for=192.0.2.66; For=203.0.113.7",
                            "for=192.0.2.66;host=\"unclosed, for=203.0.113.7",
                            "for=203.0.113.7;host=" + "a".repeat(600))
                    .map(header -> () ->
                            assertThat(ip(app, "Forwarded", header)).as(header).isEqualTo("203.0.113.7")));
            assertAll(Stream.of(
                            "host=a;for=192.0.2.66;for=203.0.113.7",
                            "for=192.0.2.66, host=for=192.0.2.67",
                            "for=192.0.2.66, for=unknown")
                    .map(header -> () ->
                            assertThat(ip(app, "Forwarded", header)).as(header).isEqualTo(PEER)));
        }
    }

    private static void trust(App app, String proxies, String header) {
        Changes.apply(app, Map.of("sluice.http.trusted-proxies", proxies, "sluice.http.forwarded-header", header));
    }

    private static String ip(App app, String... headers) {
        return app.bean(RefusedKeys.class).of(app.get("/", headers).statusCode());
    }
}
