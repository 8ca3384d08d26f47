package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Server;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Calls that end after their servlet request has left its thread, or has even been reused for another. */
class AfterTheRequestIT {

    static class Jobs {
        @RateLimited(name = "units", rate = "100/1h", actualCost = "header['X-Units']")
        @RateLimited(name = "trials", rate = "100/1h", refundIf = "query['trial'] != null")
        public CompletableFuture<String> start(CompletableFuture<String> work) {
            return work;
        }

        @RateLimited(name = "tenants", rate = "100/1h", key = "header['X-Tenant']", actualCost = "header['X-Units']")
        public Mono<String> later() {
            return Mono.just("done");
        }
    }

    @RestController
    static class Api {
        final CompletableFuture<String> work = new CompletableFuture<>();

        @Autowired
        Jobs jobs;

        @GetMapping("/start")
        public String start() {
            var unused = jobs.start(work);
            return "started";
        }

        @GetMapping("/later")
        public String later() {
            Mono.fromFuture(work).then(jobs.later()).subscribe();
            return "started";
        }

        @GetMapping("/by-hand")
        @RateLimited(name = "byHand", rate = "100/1h", cost = "10", actualCost = "3")
        public void byHand(HttpServletRequest request, HttpServletResponse response) {
            AsyncContext async = request.startAsync();
            async.start(async::complete);
        }

        @GetMapping("/finish")
        public String finish() {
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

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#servlet")
    void aResponseThatIsCompletedWithoutAFlushIsNoHangUp(Server server) {
        try (App app = App.on(server, Jobs.class, Api.class).start()) {
            assertThat(app.get("/by-hand").statusCode()).isEqualTo(200);
            await().untilAsserted(() -> assertThat(
                            app.bean(Limiters.class).get("byHand").peek("").used())
                    .isEqualTo(3));
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#servlet")
    void aMonoThatIsSubscribedLaterReadsItsOwnRequest(Server server) {
        try (App app = App.on(server, Jobs.class, Api.class).start();
                Connection client = app.connect("GET /later HTTP/1.1\nHost: test\nX-Tenant: ann\nX-Units: 7\n\n")) {
            client.readUntil("started");
            client.send("GET /finish HTTP/1.1\nHost: test\nX-Tenant: bob\nX-Units: 50\n\n")
                    .readUntil("finished");

            Limiter tenants = app.bean(Limiters.class).get("tenants");
            await().untilAsserted(() -> assertThat(tenants.peek("ann").used()).isEqualTo(7));
            assertThat(tenants.peek("bob").used()).isZero();
        }
    }
}
