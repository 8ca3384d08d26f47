package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Server;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A call that outlasts its request still reads that request, although the server has reused it for another. */
class AfterTheRequestIT {

    static class Jobs {
        @RateLimited(name = "units", rate = "100/1h", actualCost = "header['X-Units']")
        @RateLimited(name = "trials", rate = "100/1h", refundIf = "query['trial'] != null")
        public CompletableFuture<String> start(CompletableFuture<String> work) {
            return work;
        }
    }

    @RestController
    static class Api {
        final CompletableFuture<String> work = new CompletableFuture<>();

        @Autowired
        Jobs jobs;

        @GetMapping("/start")
        String start() {
            var unused = jobs.start(work);
            return "started";
        }

        @GetMapping("/finish")
        String finish() {
            work.complete("done");
            return "finished";
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#servlet")
    void refundIfAndActualCostReadTheCallsOwnRequest(Server server) {
        try (App app = App.on(server, Jobs.class, Api.class).start();
                Connection client = app.connect("GET /start?trial=1 HTTP/1.1\nHost: test\nX-Units: 7\n\n")) {
            client.readUntil("started");
            client.send("GET /finish HTTP/1.1\nHost: test\nX-Units: 50\n\n").readUntil("finished");

            Limiters limiters = app.bean(Limiters.class);
            assertThat(limiters.get("units").peek("").used()).isEqualTo(7);
            assertThat(limiters.get("trials").peek("").used()).isZero();
        }
    }
}
