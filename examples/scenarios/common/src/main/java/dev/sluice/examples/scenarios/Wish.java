package dev.sluice.examples.scenarios;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Mono;

/**
 * The answer that a request asks for in its query.
 *
 * @param status the status to answer with, if not 200
 * @param delay milliseconds to wait first
 * @param fail {@code missing} for a {@link NoSuchElementException}, anything else for another exception
 */
public record Wish(
        @Nullable Integer status,
        @Nullable Long delay,
        @Nullable String fail) {

    public static ResponseEntity<String> text(int status, String body) {
        return ResponseEntity.status(status).contentType(MediaType.TEXT_PLAIN).body(body);
    }

    public ResponseEntity<String> now() {
        if (fail != null) {
            throw fail.equals("missing") ? new NoSuchElementException(fail) : new IllegalStateException(fail);
        }
        return text(requireNonNullElse(status, 200), "served");
    }

    public Mono<ResponseEntity<String>> later() {
        Mono<ResponseEntity<String>> answer = Mono.fromSupplier(this::now);
        return delay == null ? answer : answer.delaySubscription(Duration.ofMillis(delay));
    }
}
