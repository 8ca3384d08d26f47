package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallTimeoutException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.core.Single;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cloud.client.circuitbreaker.NoFallbackAvailableException;
import org.springframework.http.HttpStatus;
import org.springframework.retry.ExhaustedRetryException;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/** A breaker sees how a call ends, whichever library its result comes from. */
class ResultTypesIT {

    static class Receipt extends CompletableFuture<String> {}

    @CircuitProtected(consecutiveFailures = 2)
    static class Backend {
        static IllegalStateException down() {
            return new IllegalStateException("down");
        }

        public Single<String> single() {
            return Single.error(down());
        }

        public Completable completable() {
            return Completable.error(down());
        }

        public Observable<String> observable() {
            return Observable.just("first").concatWith(Observable.error(down()));
        }

        public Flowable<String> flowable() {
            return Flowable.error(down());
        }

        public Uni<String> uni() {
            return Uni.createFrom().failure(down());
        }

        public Multi<String> multi() {
            return Multi.createFrom().failure(down());
        }

        public Receipt receipt() {
            return new Receipt();
        }

        @CircuitProtected(timeout = "20ms", fallback = "late")
        public Maybe<String> hanging() {
            return Maybe.never();
        }

        Maybe<String> late() {
            return Maybe.just("late");
        }

        @CircuitProtected(name = "capped", timeout = "20ms", maxConcurrent = 1)
        public CompletableFuture<String> capped(CompletableFuture<String> work) {
            return work;
        }

        public CompletableFuture<String> shared(CompletableFuture<String> work) {
            return work;
        }

        @CircuitProtected(name = "ignoring", ignoreExceptions = IOException.class)
        public void ignoring() {
            Mono.error(new IOException("wrapped by block")).block();
        }

        @CircuitProtected(name = "wrapped")
        public void wrapped(RuntimeException exception) {
            throw exception;
        }
    }

    private static final App app = App.withoutServer(Backend.class).start();

    private static final Backend backend = app.bean(Backend.class);

    static Stream<Named<Runnable>> failingCalls() {
        return Stream.of(
                Named.of("Single", () -> backend.single().ignoreElement().blockingAwait()),
                Named.of("Completable", () -> backend.completable().blockingAwait()),
                Named.of(
                        "Observable",
                        () -> backend.observable().ignoreElements().blockingAwait()),
                Named.of("Flowable", () -> backend.flowable().ignoreElements().blockingAwait()),
                Named.of("Uni", () -> backend.uni().await().indefinitely()),
                Named.of(
                        "Multi",
                        () -> backend.multi().collect().asList().await().indefinitely()),
                Named.of("a future of its own type", () -> {
                    Receipt receipt = backend.receipt();
                    receipt.completeExceptionally(Backend.down());
                    receipt.join();
                }));
    }

    @ParameterizedTest
    @MethodSource("failingCalls")
    void laterFailuresOpenTheBreaker(Runnable call) {
        assertThatThrownBy(call::run).hasMessageContaining("down");
        assertThatThrownBy(call::run).hasMessageContaining("down");
        assertThatThrownBy(call::run).isInstanceOf(CircuitOpenException.class);
    }

    @Test
    void aTimeoutAndAFallbackWorkOnAnAdaptedType() {
        assertThat(backend.hanging().blockingGet()).isEqualTo("late");
    }

    @Test
    void aTimedOutFutureIsLeftToOthersAndKeepsItsSlot() {
        CompletableFuture<String> shared = new CompletableFuture<>();
        CompletableFuture<String> done = CompletableFuture.completedFuture("done");
        assertThatThrownBy(backend.capped(shared)::join).hasCauseInstanceOf(CallTimeoutException.class);

        assertThat(shared).isNotDone();
        assertThatThrownBy(backend.capped(done)::join).hasCauseInstanceOf(CapacityExceededException.class);

        shared.complete("at last");
        assertThat(backend.capped(done).join()).isEqualTo("done");
    }

    @Test
    void aSharedFutureThatAnotherCallerCancelsIsNoFailure() {
        CompletableFuture<String> shared = new CompletableFuture<>();
        CompletableFuture<String> patient = backend.shared(shared);
        backend.shared(shared).cancel(true);

        assertThat(patient).isCancelled();
        Breakers.assertCounted(app, "backend-shared", 0, 0);
    }

    @Test
    void exceptionListsSeeThroughAWrapper() {
        assertThatThrownBy(backend::ignoring).hasCauseInstanceOf(IOException.class);
        Breakers.assertCounted(app, "ignoring", 0, 0);
    }

    @Test
    void aLibrarysWrapperHidesNoStatusButTheApplicationsOwnExceptionDoes() {
        RuntimeException notFound = new ResponseStatusException(HttpStatus.NOT_FOUND);
        for (RuntimeException thrown : List.of(
                new NoFallbackAvailableException("No fallback", notFound),
                new ExhaustedRetryException("Exhausted", notFound),
                new UndeclaredThrowableException(notFound),
                new RuntimeException(new CompletionException(notFound)),
                new IllegalStateException("The catalogue itself is gone", notFound))) {
            assertThatThrownBy(() -> backend.wrapped(thrown)).isSameAs(thrown);
        }
        Breakers.assertCounted(app, "wrapped", 4, 1);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
