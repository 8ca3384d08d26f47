package dev.sluice.neighbours.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.tracing.Tracer;
import jakarta.servlet.Filter;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.concurrent.DelegatingSecurityContextRunnable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/**
 * A request's MDC, trace and security context survive the wait for Redis, on whichever thread the call goes on. The tracer
 * is Micrometer's, or Sleuth's on Boot 2.7.
 */
class RequestContextIT {

    private static final String ANNS_TRACE = "a".repeat(32);
    private static final String BOBS_TRACE = "b".repeat(32);

    private static final String APPLICATIONS_THREAD = "jobs-";

    enum Call {
        FUTURE,
        MONO,
        LIMITER,
        REFUSED_FUTURE,
        REFUSED_MONO,
        TIMED_OUT_FUTURE,
        TIMED_OUT_MONO
    }

    /** Each method answers with the context and the thread that it, or its fallback, ran in. */
    static class Backend {
        @Autowired
        Tracer tracer;

        @RateLimited(name = "calls", rate = "1000/1h")
        public String blocking() {
            return context();
        }

        @Async
        @RateLimited(name = "calls")
        public CompletableFuture<String> async() {
            return futureContext();
        }

        @RateLimited(name = "calls")
        public CompletableFuture<String> future() {
            return futureContext();
        }

        @RateLimited(name = "calls")
        public Mono<String> mono() {
            return monoContext();
        }

        @RateLimited(name = "once", rate = "1/1h", key = "#key", fallback = "futureContext")
        public CompletableFuture<String> refusedFuture(String key) {
            return completedFuture("admitted");
        }

        @RateLimited(name = "once", key = "#key", fallback = "monoContext")
        public Mono<String> refusedMono(String key) {
            return Mono.just("admitted");
        }

        @RateLimited(name = "calls")
        @CircuitProtected(timeout = "20ms", fallback = "futureContext")
        public CompletableFuture<String> hangingFuture() {
            return new CompletableFuture<>();
        }

        @RateLimited(name = "calls")
        @CircuitProtected(timeout = "20ms", fallback = "monoContext")
        public Mono<String> hangingMono() {
            return Mono.never();
        }

        CompletableFuture<String> futureContext() {
            return completedFuture(context());
        }

        Mono<String> monoContext() {
            return Mono.just(context());
        }

        public String context() {
            Authentication who = SecurityContextHolder.getContext().getAuthentication();
            return (who == null ? "nobody" : who.getName()) + " " + describe(MDC.get("client"), tracer);
        }
    }

    record Job(CompletableFuture<String> answer) {}

    /** Sluice waits on a request's own thread, but not on this executor's, where it hands the call to another. */
    @EnableAsync
    static class Jobs {
        @Autowired
        Backend backend;

        @Autowired
        Limiters limiters;

        @Async
        public CompletableFuture<Job> start(Call call) {
            String key = call + MDC.get("client");
            // Used up by another instance, so that only Redis can refuse it.
            other.bean(Limiters.class).get("once").tryAcquire(key);
            return completedFuture(new Job(beforeRedisAnswers(() -> switch (call) {
                case FUTURE -> backend.future();
                case MONO -> backend.mono().toFuture();
                case LIMITER ->
                    limiters.get("calls")
                            .tryAcquireAsync("")
                            .thenApply(decision -> backend.context())
                            .toCompletableFuture();
                case REFUSED_FUTURE -> backend.refusedFuture(key);
                case REFUSED_MONO -> backend.refusedMono(key).toFuture();
                case TIMED_OUT_FUTURE -> backend.hangingFuture();
                case TIMED_OUT_MONO -> backend.hangingMono().toFuture();
            })));
        }
    }

    @RestController
    static class Api {
        @Autowired
        Backend backend;

        @Autowired
        Jobs jobs;

        @GetMapping("/job/{call}")
        public CompletableFuture<String> job(@PathVariable Call call) {
            return jobs.start(call).thenCompose(Job::answer);
        }

        @GetMapping("/async")
        public CompletableFuture<String> async() {
            return beforeRedisAnswers(backend::async);
        }

        @GetMapping("/direct")
        public String direct() {
            return String.join(
                    "\n",
                    backend.context(),
                    backend.blocking(),
                    backend.future().join(),
                    backend.mono().block());
        }
    }

    /** What an application does to have a context in its requests, and on its own executor. */
    static class Propagation {
        @Bean
        Filter clientInMdc() {
            return (request, response, chain) -> {
                MDC.put("client", request.getParameter("client"));
                try {
                    chain.doFilter(request, response);
                } finally {
                    MDC.remove("client");
                }
            };
        }

        @Bean
        TaskDecorator contextOnExecutor() {
            ContextSnapshotFactory snapshots = ContextSnapshotFactory.builder().build();
            return task -> {
                String client = MDC.get("client");
                return snapshots.captureAll().wrap(new DelegatingSecurityContextRunnable(() -> {
                    MDC.put("client", client);
                    try {
                        task.run();
                    } finally {
                        MDC.remove("client");
                    }
                }));
            };
        }
    }

    /** In WebFlux the user and the trace travel in Reactor's context, from which the tracer restores the MDC. */
    @RestController
    static class ReactiveApi {
        @Autowired
        Tracer tracer;

        @GetMapping("/admitted")
        @RateLimited(name = "calls", rate = "1000/1h")
        public Mono<String> admitted() {
            return context();
        }

        @GetMapping("/timed-out")
        @RateLimited(name = "calls")
        @CircuitProtected(timeout = "20ms", fallback = "context")
        public Mono<String> timedOut() {
            return Mono.never();
        }

        Mono<String> context() {
            String here = describe(MDC.get("traceId"), tracer);
            return ReactiveSecurityContextHolder.getContext()
                    .map(security -> security.getAuthentication().getName())
                    .defaultIfEmpty("nobody")
                    .map(user -> user + " " + here);
        }
    }

    private static final RedisServer redis = RedisServer.start();

    private static App other;
    private static App app;

    @BeforeAll
    static void start() {
        other = App.withoutServer()
                .with(redis)
                .properties("sluice.limits.once.rate=1/1h")
                .start();
        app = traced(App.on(Server.TOMCAT, Backend.class, Jobs.class, Api.class, Propagation.class, Users.class))
                .with(Library.SECURITY)
                .properties("spring.task.execution.thread-name-prefix=" + APPLICATIONS_THREAD)
                .start();
    }

    @Test
    void onTheRequestsThreadEveryKindOfCallStaysThere() {
        String[] contexts = get(app, "/direct", "ann", ANNS_TRACE).split("\n");

        assertThat(contexts[0]).startsWith("ann ann's " + ANNS_TRACE + " on http-");
        assertThat(contexts).hasSize(4).containsOnly(contexts[0]);
    }

    @Test
    void anAsyncMethodStaysOnTheApplicationsExecutor() {
        assertThat(get(app, "/async", "ann", ANNS_TRACE))
                .startsWith("ann ann's " + ANNS_TRACE + " on " + APPLICATIONS_THREAD);
    }

    @ParameterizedTest
    @EnumSource
    void aCallThatGoesOnElsewhereHasItsOwnRequestsContext(Call call) {
        String ownThreads = " on (sluice-worker|boundedElastic|parallel)-\\d+";

        assertThat(get(app, "/job/" + call, "ann", ANNS_TRACE)).matches("ann ann's " + ANNS_TRACE + ownThreads);
        assertThat(get(app, "/job/" + call, "bob", BOBS_TRACE)).matches("bob bob's " + BOBS_TRACE + ownThreads);
    }

    /** Spring Security's filters take a request off its event loop, which changes where Sluice goes on with it. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void inWebFluxTheMethodAndItsFallbackHaveTheirRequestsContext(boolean secured) {
        App.Builder builder = traced(App.on(Server.NETTY, ReactiveApi.class, Users.class));
        String thread = secured ? "parallel-" : "reactor-http-";
        try (App reactive = (secured ? builder.with(Library.SECURITY) : builder)
                .properties("spring.reactor.context-propagation=auto")
                // Sleuth's default, which it drops when the gateway is on the class path.
                .properties("spring.sleuth.reactor.instrumentation-type=decorate_on_each")
                .start()) {
            for (String path : List.of("/admitted", "/timed-out")) {
                Map.of("ann", ANNS_TRACE, "bob", BOBS_TRACE)
                        .forEach((user, trace) -> assertThat(get(reactive, path, user, trace))
                                .as(path)
                                .startsWith(String.join(" ", secured ? user : "nobody", trace, trace, "on", thread)));
            }
        } finally {
            // The hook is the whole JVM's.
            Hooks.disableAutomaticContextPropagation();
        }
    }

    private static App.Builder traced(App.Builder builder) {
        return builder.with(redis)
                .with(Library.ACTUATOR, Library.TRACING)
                .properties("spring.sleuth.propagation.type=w3c");
    }

    private static String get(App app, String path, String user, String trace) {
        HttpResponse<String> response = app.get(
                path + "?client=" + user + "'s",
                "Authorization",
                Users.basic(user),
                "traceparent",
                "00-" + trace + "-" + "1".repeat(16) + "-01");
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }

    /** Otherwise a quick answer could spare the call its change of thread. */
    private static <T> T beforeRedisAnswers(Supplier<T> call) {
        redis.freeze();
        try {
            return call.get();
        } finally {
            redis.thaw();
        }
    }

    private static String describe(String logged, Tracer tracer) {
        String trace = Optional.ofNullable(tracer.currentSpan())
                .map(span -> span.context().traceId())
                .orElse("untraced");
        return logged + " " + trace + " on " + Thread.currentThread().getName();
    }

    @AfterAll
    static void stop() {
        try (redis) {
            app.close();
            other.close();
        }
    }
}
