package dev.sluice.examples.feed;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.time.Duration;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Prices, one at a time or as they change. */
@RestController
public class PriceController {

    public record Price(String product, long cents) {}

    /** 100 calls a minute for each API key, and 1,000 for a VIP's: see application.yml. */
    @GetMapping("/prices/{product}")
    @RateLimited(name = "prices", key = "header['X-Api-Key']", tier = "@plans.of(header['X-Api-Key'])")
    public Mono<Price> price(@PathVariable String product) {
        return Mono.just(new Price(product, 1999));
    }

    /** A stream costs one permit however long it lasts, and the timeout ends at its first event. */
    @GetMapping(path = "/prices/{product}/changes", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    @RateLimited(name = "changes", rate = "2/1m", key = "ip")
    @CircuitProtected(name = "changes", timeout = "2s")
    public Flux<Price> changes(@PathVariable String product) {
        return Flux.interval(Duration.ZERO, Duration.ofSeconds(1)).map(tick -> new Price(product, 1999 + tick % 10));
    }

    /** Each API key may download two histories at a time. A slot is held until the last row, or a hang-up. */
    @GetMapping(path = "/prices/{product}/history", produces = MediaType.APPLICATION_NDJSON_VALUE)
    @RateLimited(name = "history", concurrent = 2, key = "header['X-Api-Key']")
    public Flux<Price> history(@PathVariable String product) {
        return Flux.range(0, 20).delayElements(Duration.ofMillis(100)).map(day -> new Price(product, 1999 - day));
    }
}
