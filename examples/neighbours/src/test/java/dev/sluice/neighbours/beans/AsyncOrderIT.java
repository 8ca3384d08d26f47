package dev.sluice.neighbours.beans;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;

/** Sluice runs inside {@code @Async}, so its refusals reach the caller as the method's own failures would. */
class AsyncOrderIT {

    static class Mailer {
        @Async
        @RateLimited(rate = "0/1h")
        public CompletableFuture<String> refused() {
            return completedFuture("sent");
        }

        @Async
        @RateLimited(rate = "0/1h")
        public void refusedWithoutResult() {}
    }

    private static final BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();

    static class Handler implements AsyncConfigurer {
        @Override
        public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
            return (exception, method, arguments) -> uncaught.add(exception);
        }
    }

    @EnableAsync
    static class Enabled {}

    private static final App app =
            App.withoutServer(Mailer.class, Handler.class, Enabled.class).start();

    private final Mailer mailer = app.bean(Mailer.class);

    @Test
    void aRefusalFailsTheFuture() {
        CompletableFuture<String> result = mailer.refused();

        assertThatThrownBy(() -> result.get(5, SECONDS)).hasCauseInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void withoutAFutureItGoesToTheHandlerOfUncaughtExceptions() throws InterruptedException {
        mailer.refusedWithoutResult();

        assertThat(uncaught.poll(5, SECONDS)).isInstanceOf(RateLimitExceededException.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
