package dev.sluice.examples.shop;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Limits by caller, stacked, from properties, by the calendar and with warm-up; a fallback, and an adaptive cap. */
@RestController
@RequestMapping("/api")
public class CatalogController {

    private final Backend backend;

    CatalogController(Backend backend) {
        this.backend = backend;
    }

    @GetMapping("/products")
    @RateLimited(name = "products", rate = "10/1m", key = "ip")
    public List<String> products() {
        return backend.products();
    }

    /** Both limits are charged or neither, so a user who keeps being refused uses up nothing of the others' share. */
    @GetMapping("/search")
    @RateLimited(name = "search-per-user", rate = "3/1m", key = "header['X-User-ID'] ?: ip")
    @RateLimited(name = "search-overall", rate = "5/1m")
    public List<String> search(@RequestParam(defaultValue = "") String q) {
        return backend.products().stream().filter(name -> name.contains(q)).toList();
    }

    /** A {@code Mono} is charged when it is subscribed to. This limit's settings are in application.yml. */
    @GetMapping("/stock")
    @RateLimited(name = "stock")
    public Mono<Integer> stock() {
        return Mono.fromSupplier(() -> backend.products().size());
    }

    /** Three a day, and the day begins at midnight in Berlin. */
    @GetMapping("/export")
    @RateLimited(name = "export", rate = "3/day", zone = "Europe/Berlin", key = "ip")
    public String export() {
        return String.join("\n", backend.products());
    }

    /** After a pause the backend's caches are cold, so the rate climbs from 10 to 30 a second over half a minute. */
    @GetMapping("/offers")
    @RateLimited(name = "offers", rate = "30/s", warmUp = "30s")
    public List<String> offers() {
        return backend.products();
    }

    /** The cap on calls in flight follows the backend's latency, up to 64. The excess gets 503 at once. */
    @GetMapping("/availability")
    @CircuitProtected(name = "availability", adaptive = true, maxConcurrent = 64)
    public boolean availability(@RequestParam String product) {
        return backend.products().contains(product);
    }

    @GetMapping("/recommendations")
    @CircuitProtected(name = "recommendations", failureRate = 50, window = "20", fallback = "bestsellers")
    public List<String> recommendations() {
        return backend.recommendations();
    }

    /** Answers when {@link #recommendations} fails, and in its place while the breaker is open. */
    List<String> bestsellers() {
        return List.of("kettle");
    }
}
