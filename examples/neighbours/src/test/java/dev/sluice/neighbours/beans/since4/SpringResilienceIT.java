package dev.sluice.neighbours.beans.since4;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.CallRejectedException;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.SluiceListener;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.resilience.annotation.ConcurrencyLimit;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.util.ConcurrencyThrottleSupport;
import reactor.core.publisher.Mono;

/** Spring's own {@code @Retryable} and {@code @ConcurrencyLimit} put themselves before every other advisor. */
class SpringResilienceIT {

    @EnableResilientMethods
    static class Stock {
        private final AtomicInteger runs = new AtomicInteger();

        @Retryable(delay = 1)
        @ConcurrencyLimit(1)
        @RateLimited(rate = "2/1h")
        @CircuitProtected(consecutiveFailures = 3)
        public void blocking() {
            runs.incrementAndGet();
            throw new IllegalStateException("down");
        }

        @Retryable(delay = 1)
        @RateLimited(rate = "2/1h")
        @CircuitProtected(consecutiveFailures = 3)
        public Mono<Void> reactive() {
            return Mono.fromRunnable(this::blocking);
        }

        public int runs() {
            return runs.get();
        }
    }

    @EnableResilientMethods
    static class Printer {
        @ConcurrencyLimit(1)
        @RateLimited(name = "pages", rate = "5/1h")
        public void print(Runnable work) {
            work.run();
        }
    }

    static class Refusals implements SluiceListener {
        final AtomicInteger count = new AtomicInteger();

        @Override
        public void onRefusal(CallRejectedException refusal, String key) {
            count.incrementAndGet();
        }
    }

    @Test
    void aCallIsChargedOnlyOnceItHasItsPlace() throws InterruptedException {
        try (App app = App.withoutServer(Printer.class).start()) {
            Printer printer = app.bean(Printer.class);
            Limiter pages = app.bean(Limiters.class).get("pages");
            Thread second = new Thread(() -> printer.print(() -> {}));

            printer.print(() -> {
                second.start();
                await().until(() -> isWaitingForAPlace(second));
                assertThat(pages.peek("").remaining()).isEqualTo(4);
            });

            second.join(5000);
            assertThat(pages.peek("").remaining()).isEqualTo(3);
        }
    }

    private static boolean isWaitingForAPlace(Thread thread) {
        return thread.getState() == Thread.State.WAITING
                && Stream.of(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(ConcurrencyThrottleSupport.class.getName()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "reactive"})
    void allTriesAreOneCallAndARefusalIsNotRetried(String method) {
        try (App app = App.withoutServer(Stock.class, Refusals.class).start()) {
            Stock stock = app.bean(Stock.class);
            Runnable call = method.equals("blocking")
                    ? stock::blocking
                    : () -> stock.reactive().block();

            assertThatThrownBy(call::run).hasStackTraceContaining("IllegalStateException: down");
            assertThatThrownBy(call::run).hasStackTraceContaining("IllegalStateException: down");
            assertThatThrownBy(call::run).isInstanceOf(RateLimitExceededException.class);

            assertThat(stock.runs()).isEqualTo(8);
            assertThat(app.bean(Refusals.class).count).hasValue(1);
            Breakers.assertCounted(app, "stock-" + method, 0, 2);
        }
    }
}
