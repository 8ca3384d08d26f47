package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Clients call from loopback addresses of their own. Only 127.0.0.1, where the proxies call from, is trusted. Linux has
 * those addresses; macOS needs {@code ifconfig lo0 alias} for each.
 */
class ClientAddressIT {

    private static final String ANN = "127.0.0.2";
    private static final String BOB = "127.0.0.3";
    private static final String PASSED_ON = "X-Client-Address";

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "KOTLIN")
    void anUntrustedPeerCannotChooseItsAddress(Stage stage) {
        assertOneCallEach(stage.app().get("/address"));
    }

    @Test
    void theAddressSurvivesNginxAndTheGateway(@TempDir Path directory) throws IOException {
        String trusted = "--sluice.http.trusted-proxies=127.0.0.1/32";
        try (App shop = App.launch(
                        "shop",
                        List.of(
                                trusted,
                                "--sluice.http.forwarded-header=" + PASSED_ON,
                                "--sluice.limits.orders.key=ip",
                                "--sluice.limits.orders.rate=1/1h"));
                App gateway = App.launch(
                        "gateway",
                        List.of(
                                trusted,
                                "--shop.url=" + shop.url(),
                                "--sluice.gateway.client-address-header=" + PASSED_ON,
                                "--sluice.limits.products.rate=1/1h"));
                var nginx = new Nginx(gateway, directory)) {
            shop.awaitReady();
            gateway.awaitReady();

            // The first limit is the gateway's, the second the shop's.
            assertOneCallEach(Request.of("GET", nginx.url() + "/api/products"));
            assertOneCallEach(
                    Request.of("POST", nginx.url() + "/shop/order/create").asNewUser());

            // It is her own address that the shop charged.
            assertThat(shop.post("/api/order/create").asNewUser().statusFrom(ANN))
                    .isEqualTo(429);
        }
    }

    private static void assertOneCallEach(Request request) {
        assertThat(claiming("198.51.100.1", request).statusFrom(ANN)).isEqualTo(200);
        assertThat(claiming("198.51.100.2", request).statusFrom(ANN)).isEqualTo(429);
        assertThat(claiming(BOB, request).statusFrom(ANN)).isEqualTo(429);
        assertThat(claiming(ANN, request).statusFrom(BOB)).isEqualTo(200);
    }

    private static Request claiming(String address, Request request) {
        return request.forwardedFor(address)
                .header("Forwarded", "for=" + address)
                .header(PASSED_ON, address);
    }
}
