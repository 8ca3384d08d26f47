package dev.sluice.examples.feed;

import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Stands for the database that knows what each customer pays for. */
@Component
public class Plans {

    /** The name of a tier, or nothing for the plain rate. Sluice waits for it without holding a thread. */
    public Mono<String> of(@Nullable String apiKey) {
        return Mono.justOrEmpty(apiKey).filter(key -> key.startsWith("vip-")).map(key -> "vip");
    }
}
