package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The WebFlux example, which has neither the gateway nor Redis on its class path. */
class FeedIT {

    private static App feed;

    @BeforeAll
    static void start() {
        feed = App.launch("feed", List.of()).awaitReady();
    }

    @AfterAll
    static void stop() {
        feed.close();
    }

    @Test
    void aVipGoesOnWhereOthersAreRefused() {
        Request price = feed.get("/prices/kettle");

        assertThat(price.header("X-Api-Key", "ann").statuses(101))
                .containsOnlyOnce(429)
                .endsWith(200, 429);
        assertThat(price.header("X-Api-Key", "vip-vera").statuses(101)).containsOnly(200);
        assertThat(price.send().status()).isEqualTo(403);
    }

    @Test
    void anAddressMayOpenTwoStreamsAMinute() {
        Request changes = feed.get("/prices/kettle/changes");

        assertThat(changes.events(1)).singleElement().asString().contains("kettle");
        assertThat(changes.events(1)).hasSize(1);
        assertThat(changes.send().status()).isEqualTo(429);
    }

    @Test
    void aKeyMayDownloadTwoHistoriesAtATime() {
        Request history = feed.get("/prices/kettle/history").header("X-Api-Key", "ann");
        List<CompletableFuture<Reply>> downloads = Stream.generate(
                        () -> CompletableFuture.supplyAsync(history::send, task -> new Thread(task).start()))
                .limit(3)
                .toList();
        assertThat(downloads).extracting(download -> download.join().status()).containsExactlyInAnyOrder(200, 200, 429);
    }
}
