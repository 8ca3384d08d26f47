package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** A shop and a gateway before it, started with the same arguments. */
record Deployment(App shop, App gateway, List<String> arguments) implements AutoCloseable {

    static Deployment start(String... arguments) {
        var shop = App.launch("shop", List.of(arguments));
        var gateway = launchGateway(shop, List.of(arguments));
        return new Deployment(shop.awaitReady(), gateway.awaitReady(), List.of(arguments));
    }

    /** Another instance of the gateway, for the caller to close. */
    App startSecondGateway() {
        return launchGateway(shop, arguments).awaitReady();
    }

    /** Another instance of the shop, for the caller to close. */
    App startSecondShop() {
        return App.launch("shop", arguments).awaitReady();
    }

    private static App launchGateway(App shop, List<String> arguments) {
        var all = new ArrayList<>(arguments);
        all.add("--shop.url=" + shop.url());
        return App.launch("gateway", all);
    }

    /** Runs the steps while the shop's backend fails. */
    void whileBackendFails(Runnable steps) {
        assertThat(shop.post("/backend/fail").send().status()).isEqualTo(200);
        try {
            steps.run();
        } finally {
            shop.post("/backend/recover").send();
        }
    }

    @Override
    public void close() {
        gateway.close();
        shop.close();
    }
}
