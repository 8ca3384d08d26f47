package dev.sluice.examples.scenarios.reactive;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.examples.scenarios.Events;
import dev.sluice.examples.scenarios.Wish;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One handler for each scenario. The settings are in the common application.yml. */
@RestController
@Profile("webflux")
public class WebFluxScenarios {

    @RequestMapping("/three-limits")
    @RateLimited(name = "per-user")
    @RateLimited(name = "per-address")
    @RateLimited(name = "per-endpoint")
    public Mono<ResponseEntity<String>> threeLimits(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/two-periods")
    @RateLimited(name = "per-second")
    @RateLimited(name = "per-hour")
    public Mono<ResponseEntity<String>> twoPeriods(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/cost")
    @RateLimited(name = "cost")
    public Mono<ResponseEntity<String>> cost(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/condition")
    @RateLimited(name = "condition")
    public Mono<ResponseEntity<String>> condition(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/tiers")
    @RateLimited(name = "tiers")
    public Mono<ResponseEntity<String>> tiers(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/plans")
    @RateLimited(name = "plans")
    public Mono<ResponseEntity<String>> plans(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/short-wait")
    @RateLimited(name = "short-wait")
    public Mono<ResponseEntity<String>> shortWait(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/long-wait")
    @RateLimited(name = "long-wait")
    public Mono<ResponseEntity<String>> longWait(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/fallback")
    @RateLimited(name = "fallback", fallback = "busy")
    public Mono<ResponseEntity<String>> fallback(Wish wish) {
        return wish.later();
    }

    Mono<ResponseEntity<String>> busy() {
        return Mono.just(Wish.text(200, "busy"));
    }

    @RequestMapping("/shadow")
    @RateLimited(name = "shadow")
    public Mono<ResponseEntity<String>> shadow(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/disabled")
    @RateLimited(name = "disabled")
    public Mono<ResponseEntity<String>> disabled(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/missing-shared")
    @RateLimited(name = "missing-shared")
    public Mono<ResponseEntity<String>> missingShared(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/missing-deny")
    @RateLimited(name = "missing-deny")
    public Mono<ResponseEntity<String>> missingDeny(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/missing-skip")
    @RateLimited(name = "missing-skip")
    public Mono<ResponseEntity<String>> missingSkip(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/address")
    @RateLimited(name = "address")
    public Mono<ResponseEntity<String>> address(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/root/{id}/{rest}")
    @RateLimited(name = "root")
    public Mono<ResponseEntity<String>> root(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/rendered")
    @RateLimited(name = "rendered")
    public Mono<ResponseEntity<String>> rendered(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/login")
    @RateLimited(name = "login")
    public Mono<ResponseEntity<String>> login(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/block")
    @RateLimited(name = "block")
    public Mono<ResponseEntity<String>> block(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/calendar")
    @RateLimited(name = "calendar")
    public Mono<ResponseEntity<String>> calendar(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/warm-up")
    @RateLimited(name = "warm-up")
    public Mono<ResponseEntity<String>> warmUp(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/failure-rate")
    @CircuitProtected(name = "failure-rate")
    public Mono<ResponseEntity<String>> failureRate(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/statuses")
    @CircuitProtected(name = "statuses")
    public Mono<ResponseEntity<String>> statuses(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/ignored")
    @CircuitProtected(name = "ignored")
    public Mono<ResponseEntity<String>> ignored(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/timeout")
    @CircuitProtected(name = "timeout")
    public Mono<ResponseEntity<String>> timeout(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/capped")
    @CircuitProtected(name = "capped")
    public Mono<ResponseEntity<String>> capped(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/adaptive")
    @CircuitProtected(name = "adaptive")
    public Mono<ResponseEntity<String>> adaptive(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/twin-a")
    @RateLimited(rate = "1/1h", key = "ip")
    public Mono<ResponseEntity<String>> twin(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/twin-b")
    @RateLimited(rate = "1/1h", key = "ip")
    public Mono<ResponseEntity<String>> twin(Wish wish, @RequestHeader("Host") String host) {
        return wish.later();
    }

    @GetMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    @RateLimited(name = "streams")
    @CircuitProtected(name = "streams")
    public Flux<String> events() {
        return Events.ticks();
    }

    /** The twin of a suspend function. */
    @RequestMapping("/limited/{name}")
    @RateLimited(rate = "2/1h", key = "{#name, ip}")
    public Mono<String> limited(@PathVariable String name) {
        return Mono.just("hello " + name);
    }
}
