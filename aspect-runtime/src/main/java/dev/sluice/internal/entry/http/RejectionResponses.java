package dev.sluice.internal.entry.http;

import dev.sluice.CallRejectedException;
import dev.sluice.RejectionRenderer;
import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.store.Micros;
import java.nio.charset.StandardCharsets;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns a rejection into a response. */
public record RejectionResponses(RejectionRenderer renderer) {

    /** Finds a rejection among the exception and its causes. */
    public static @Nullable CallRejectedException in(Throwable exception) {
        return exception instanceof CallRejectedException rejection
                ? rejection
                : (CallRejectedException) Throwables.causes(exception)
                        .filter(CallRejectedException.class::isInstance)
                        .findFirst()
                        .orElse(null);
    }

    /** In seconds. Empty if retrying later would not help. */
    public static OptionalLong retryAfter(CallRejectedException rejection) {
        boolean helps = (rejection.status() == 429 || rejection.status() == 503)
                && !rejection.retryAfter().equals(CallRejectedException.NEVER);
        return helps
                ? OptionalLong.of(Math.max(1, Micros.toSeconds(Micros.of(rejection.retryAfter()))))
                : OptionalLong.empty();
    }

    public byte[] render(CallRejectedException rejection, BiConsumer<String, String> set) {
        RejectionRenderer.Body body = renderer.render(rejection);
        set.accept("Content-Type", body.contentType());
        if (rejection.status() == 429 || rejection.status() == 503) {
            set.accept(Outcomes.REFUSED_HEADER, "?1");
            retryAfter(rejection).ifPresent(seconds -> set.accept("Retry-After", Long.toString(seconds)));
        }
        return body.text().getBytes(StandardCharsets.UTF_8);
    }
}
