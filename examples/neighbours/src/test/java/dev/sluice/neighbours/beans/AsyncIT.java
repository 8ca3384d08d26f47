package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.CallTimeoutException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Server;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Sluice runs inside {@code @Async}, on the application's executor, and still knows the request. */
class AsyncIT {

    static class Gate {
        @RateLimited(rate = "1/1h", key = "{header['X-User'], ip, path, route}")
        public void pass() {}
    }

    @EnableAsync
    static class Mailer {
        static final List<String> sent = new CopyOnWriteArrayList<>();
        static final Semaphore requestsEnded = new Semaphore(0);

        @Autowired
        Gate gate;

        @Async
        @RateLimited(rate = "1/1h", key = "header['X-User']", fallback = "drop")
        public void send(String to) {
            sent.add(to);
        }

        void drop(String to) {
            sent.add("not " + to);
        }

        @Async
        public void sendLater(String to) {
            requestsEnded.acquireUninterruptibly();
            try {
                gate.pass();
                sent.add(to);
            } catch (RateLimitExceededException e) {
                drop(to);
            }
        }

        @Async
        @RateLimited(rate = "1/50ms", maxWait = "5s")
        public CompletableFuture<String> thread() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }

        @Async
        @CircuitProtected(name = "lookup")
        public CompletableFuture<String> lookUp() {
            throw new NoSuchElementException();
        }

        @Async
        @CircuitProtected(timeout = "20ms")
        public CompletableFuture<String> blocked(CompletableFuture<String> until) {
            return CompletableFuture.completedFuture(until.join());
        }
    }

    @RestController
    static class Mails {
        @Autowired
        Mailer mailer;

        @GetMapping("/mail")
        public void mail(@RequestHeader("X-User") String user) {
            mailer.send(user);
        }

        @GetMapping("/unknown")
        public CompletableFuture<String> unknown() {
            return mailer.lookUp();
        }

        @ExceptionHandler(NoSuchElementException.class)
        @ResponseStatus(HttpStatus.NOT_FOUND)
        void notFound() {}

        @GetMapping("/later")
        public void later(@RequestHeader("X-User") String user) {
            mailer.sendLater(user);
        }
    }

    private static final App app = App.on(Server.TOMCAT, Gate.class, Mailer.class, Mails.class)
            .properties("spring.task.execution.thread-name-prefix=mail-")
            .start();

    @ParameterizedTest
    @ValueSource(strings = {"/mail", "/later"})
    void eachUserHasAQuotaAlsoAfterTheRequestHasEnded(String path) {
        Mailer.sent.clear();
        Mailer.requestsEnded.drainPermits();
        Stream.of("ann", "bob", "cy", "ann").forEach(user -> app.get(path, "X-User", user));
        Mailer.requestsEnded.release(4);

        await().untilAsserted(() -> assertThat(Mailer.sent).containsExactlyInAnyOrder("ann", "bob", "cy", "not ann"));
    }

    @Test
    void inWebFluxWhereTheRequestCannotFollowStartUpStops() {
        assertThatThrownBy(App.on(Server.NETTY, Gate.class)::start)
                .hasStackTraceContaining("pass it the value as an argument");
    }

    @Test
    void anExceptionThatIsRenderedAs404IsNoFailure() {
        assertThat(app.statuses(3, "/unknown")).containsOnly(404);
        Breakers.assertCounted(app, "lookup", 3, 0);
    }

    @Test
    void aCallThatWaitsStaysOnTheApplicationsExecutor() {
        assertThat(Stream.generate(() -> app.bean(Mailer.class).thread().join()).limit(3))
                .allMatch(name -> name.startsWith("mail-"));
    }

    @Test
    void aTimeoutAnswersWhileTheMethodStillBlocks() {
        CompletableFuture<String> until = new CompletableFuture<>();
        try {
            assertThatThrownBy(() -> app.bean(Mailer.class).blocked(until).get(5, TimeUnit.SECONDS))
                    .hasCauseInstanceOf(CallTimeoutException.class);
        } finally {
            until.complete("done");
        }
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
