package dev.sluice.http;

import dev.sluice.CallRejectedException;
import dev.sluice.RejectionRenderer;
import dev.sluice.store.Micros;
import java.nio.charset.StandardCharsets;
import java.util.function.BiConsumer;

/** Turns a rejection into a response. */
public final class Rejections {

    private final RejectionRenderer renderer;

    public Rejections(RejectionRenderer renderer) {
        this.renderer = renderer;
    }

    /** Sets the headers and returns the body. */
    public byte[] render(CallRejectedException rejection, BiConsumer<String, String> set) {
        RejectionRenderer.Body body = renderer.render(rejection);
        set.accept("Content-Type", body.contentType());
        if (rejection.status() == 429 || rejection.status() == 503) {
            set.accept(Outcomes.REFUSED_HEADER, "?1");
            if (!rejection.retryAfter().equals(CallRejectedException.NEVER)) {
                long seconds = Micros.toSeconds(Micros.of(rejection.retryAfter()));
                set.accept("Retry-After", Long.toString(Math.max(1, seconds)));
            }
        }
        return body.text().getBytes(StandardCharsets.UTF_8);
    }
}
