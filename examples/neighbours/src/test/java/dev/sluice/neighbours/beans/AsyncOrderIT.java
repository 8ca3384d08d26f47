package dev.sluice.neighbours.beans;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallTimeoutException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextImpl;

/** Sluice runs inside {@code @Async}, so its refusals and timeouts reach the caller as the method's own failures would. */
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

        @Async
        @PreAuthorize("true")
        @CircuitProtected(name = "secured", timeout = "20ms")
        public CompletableFuture<String> secured(CompletableFuture<String> until) {
            return completedFuture(until.join());
        }
    }

    private static final BlockingQueue<Throwable> uncaught = new LinkedBlockingQueue<>();

    static class Handler implements AsyncConfigurer {
        @Override
        public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
            return (exception, method, arguments) -> uncaught.add(exception);
        }
    }

    @EnableAsync
    @EnableMethodSecurity
    static class Enabled {
        /** Method security needs a user, on the executor's thread. */
        @Bean
        TaskDecorator signedIn() {
            return task -> new DelegatingSecurityContextRunnable(
                    task, new SecurityContextImpl(new TestingAuthenticationToken("ann", "secret", "USER")));
        }
    }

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

    @Test
    void underMethodSecurityATimeoutAnswersOnlyWhenTheMethodReturns() {
        CompletableFuture<String> until = new CompletableFuture<>();
        CompletableFuture<String> result = mailer.secured(until);
        try {
            Breakers.assertCounted(app, "secured", 0, 1);
            assertThat(result).isNotDone();
        } finally {
            until.complete("late");
        }

        assertThatThrownBy(() -> result.get(5, SECONDS)).hasCauseInstanceOf(CallTimeoutException.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
