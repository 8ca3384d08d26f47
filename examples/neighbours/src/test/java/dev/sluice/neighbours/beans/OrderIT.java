package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.SimpleTransactionStatus;

/** Sluice runs outside caches, transactions and retries. */
class OrderIT {

    static class Stock {
        private int runs;

        @Cacheable("stock")
        @RateLimited(rate = "2/1h", fallback = "unknown")
        public String cached(String sku) {
            return "run " + ++runs;
        }

        String unknown() {
            return "unknown";
        }

        @Transactional
        @RateLimited(rate = "1/1h")
        @CircuitProtected(fallback = "unknown")
        public String reserve() {
            throw new IllegalStateException("down");
        }

        @Retryable(maxAttempts = 3, backoff = @Backoff(delay = 1))
        @RateLimited(rate = "1/1h")
        @CircuitProtected(name = "spring-retry")
        public void springRetry() {
            runs++;
            throw new IllegalStateException("down");
        }

        @io.github.resilience4j.retry.annotation.Retry(name = "stock")
        @RateLimited(rate = "1/1h")
        @CircuitProtected(name = "resilience4j-retry")
        public void resilience4jRetry() {
            runs++;
            throw new IllegalStateException("down");
        }

        public int takeRuns() {
            int taken = runs;
            runs = 0;
            return taken;
        }
    }

    static class Transactions implements PlatformTransactionManager {
        final List<String> events = new ArrayList<>();

        @Override
        public TransactionStatus getTransaction(TransactionDefinition definition) {
            events.add("begin");
            return new SimpleTransactionStatus();
        }

        @Override
        public void commit(TransactionStatus status) {
            events.add("commit");
        }

        @Override
        public void rollback(TransactionStatus status) {
            events.add("rollback");
        }
    }

    @EnableCaching
    @EnableRetry
    @EnableTransactionManagement
    static class Enabled {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }
    }

    private static final App app = App.withoutServer(Stock.class, Transactions.class, Enabled.class)
            .with(Library.RESILIENCE4J)
            .properties("resilience4j.retry.instances.stock.wait-duration=10ms")
            .start();

    private final Stock stock = app.bean(Stock.class);

    @BeforeEach
    void forgetRuns() {
        stock.takeRuns();
    }

    @Test
    void aCacheHitIsChargedAndAFallbackIsNotCached() {
        assertThat(List.of(stock.cached("a"), stock.cached("a"), stock.cached("b")))
                .containsExactly("run 1", "run 1", "unknown");
        app.bean(Limiters.class).resetAll();
        assertThat(stock.cached("b")).isEqualTo("run 2");
    }

    @Test
    void aFallbackFollowsTheRollbackAndARefusalBeginsNoTransaction() {
        assertThat(stock.reserve()).isEqualTo("unknown");
        assertThatThrownBy(stock::reserve).isInstanceOf(RateLimitExceededException.class);
        assertThat(app.bean(Transactions.class).events).containsExactly("begin", "rollback");
    }

    @Test
    void springRetrysTriesAreOneCall() {
        assertOneCall(stock::springRetry, "spring-retry");
    }

    @Test
    void resilience4jsTriesAreOneCall() {
        assertOneCall(stock::resilience4jRetry, "resilience4j-retry");
    }

    private void assertOneCall(Runnable call, String breaker) {
        assertThatThrownBy(call::run).hasMessage("down");
        assertThatThrownBy(call::run).isInstanceOf(RateLimitExceededException.class);
        assertThat(stock.takeRuns()).isEqualTo(3);
        Breakers.assertCounted(app, breaker, 0, 1);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
