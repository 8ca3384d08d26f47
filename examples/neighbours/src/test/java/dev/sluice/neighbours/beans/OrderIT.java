package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CircuitOpenException;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Transactions;
import java.util.List;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Sluice runs inside method security, and outside caches, transactions and retries. */
class OrderIT {

    static class Stock {
        @Autowired
        Transactions transactions;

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
        @CircuitProtected(fallback = "eventsSoFar")
        public String reserve() {
            throw new IllegalStateException("down");
        }

        String eventsSoFar() {
            return String.join(", ", transactions.events);
        }

        @RateLimited(rate = "2/1h")
        @CircuitProtected(consecutiveFailures = 2, openFor = "1h")
        public void failing() {
            throw new IllegalStateException("down");
        }

        @RateLimited(rate = "0/1h")
        public void closed() {}

        @RateLimited(rate = "1/1h")
        public void watched() {}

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

    static class Caller {
        @Autowired
        Stock stock;

        private int tries;

        @Retryable(maxAttempts = 3, backoff = @Backoff(delay = 1))
        public void retry() {
            tries++;
            stock.closed();
        }

        public int tries() {
            return tries;
        }
    }

    abstract static class Counting {
        int calls;

        @Before("execution(* *..OrderIT.Stock.watched())")
        public void count() {
            calls++;
        }
    }

    @Aspect
    @Order(999)
    static class Outer extends Counting {}

    @Aspect
    @Order(1001)
    static class Inner extends Counting {}

    @EnableCaching(order = 999)
    @EnableTransactionManagement(order = 999)
    static class EnabledOutside {}

    @EnableMethodSecurity
    static class Documents {
        @PostAuthorize("returnObject == authentication.name")
        @RateLimited(rate = "0/1h", fallback = "lastOwner")
        public String limited() {
            return "nobody";
        }

        @PostAuthorize("returnObject == authentication.name")
        @CircuitProtected(fallback = "lastOwner")
        public String failing() {
            throw new IllegalStateException("down");
        }

        String lastOwner() {
            return "ann";
        }
    }

    @EnableCaching
    @EnableRetry
    @EnableTransactionManagement
    static class Enabled {}

    static class Caches {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }
    }

    private static final App app = App.withoutServer(
                    Stock.class,
                    Caller.class,
                    Outer.class,
                    Inner.class,
                    Documents.class,
                    Caches.class,
                    Transactions.class,
                    Enabled.class)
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
        assertThat(stock.reserve()).isEqualTo("begin, rollback");
        assertThatThrownBy(stock::reserve).isInstanceOf(RateLimitExceededException.class);
        assertThat(app.bean(Transactions.class).events).containsExactly("begin", "rollback");
    }

    @Test
    void withAnOrderUnder1000ACacheHitIsFreeAndARefusalIsRolledBack() {
        try (App outside = App.withoutServer(Stock.class, Caches.class, Transactions.class, EnabledOutside.class)
                .start()) {
            Stock own = outside.bean(Stock.class);
            assertThat(List.of(own.cached("a"), own.cached("a"), own.cached("b")))
                    .containsExactly("run 1", "run 1", "run 2");

            assertThat(own.reserve()).isEqualTo("begin");
            assertThatThrownBy(own::reserve).isInstanceOf(RateLimitExceededException.class);
            assertThat(outside.bean(Transactions.class).events).containsExactly("begin", "commit", "begin", "rollback");
        }
    }

    @Test
    void onlyAnAspectWithAnOrderUnder1000SeesARefusedCall() {
        stock.watched();
        assertThatThrownBy(stock::watched).isInstanceOf(RateLimitExceededException.class);

        assertThat(app.bean(Outer.class).calls).isEqualTo(2);
        assertThat(app.bean(Inner.class).calls).isEqualTo(1);
    }

    @Test
    void aLimitRefusesAheadOfAnOpenBreaker() {
        assertThatThrownBy(stock::failing).hasMessage("down");
        assertThatThrownBy(stock::failing).hasMessage("down");
        assertThatThrownBy(stock::failing).isInstanceOf(RateLimitExceededException.class);

        app.bean(Limiters.class).get("stock-failing").reset("");
        assertThatThrownBy(stock::failing).isInstanceOf(CircuitOpenException.class);
    }

    @Test
    void postAuthorizeChecksAFallbacksResult() {
        Documents documents = app.bean(Documents.class);
        try {
            signIn("ann");
            assertThat(List.of(documents.limited(), documents.failing())).containsOnly("ann");

            signIn("bob");
            assertThatThrownBy(documents::limited).isInstanceOf(AccessDeniedException.class);
            assertThatThrownBy(documents::failing).isInstanceOf(AccessDeniedException.class);
        } finally {
            SecurityContextHolder.clearContext();
        }
    }

    private static void signIn(String user) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, "secret", "USER"));
    }

    @Test
    void aRetryOnAnotherBeanSeesEachRefusal() {
        Caller caller = app.bean(Caller.class);

        assertThatThrownBy(caller::retry).isInstanceOf(RateLimitExceededException.class);
        assertThat(caller.tries()).isEqualTo(3);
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
