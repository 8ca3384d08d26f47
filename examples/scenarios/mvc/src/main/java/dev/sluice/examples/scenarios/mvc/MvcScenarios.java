package dev.sluice.examples.scenarios.mvc;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.examples.scenarios.Events;
import dev.sluice.examples.scenarios.Wish;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One handler for each scenario. The settings are in the common application.yml. */
@RestController
public class MvcScenarios {

    @RequestMapping("/three-limits")
    @RateLimited(name = "per-user")
    @RateLimited(name = "per-address")
    @RateLimited(name = "per-endpoint")
    public ResponseEntity<String> threeLimits(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/two-periods")
    @RateLimited(name = "per-second")
    @RateLimited(name = "per-hour")
    public ResponseEntity<String> twoPeriods(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/cost")
    @RateLimited(name = "cost")
    public ResponseEntity<String> cost(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/condition")
    @RateLimited(name = "condition")
    public ResponseEntity<String> condition(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/tiers")
    @RateLimited(name = "tiers")
    public ResponseEntity<String> tiers(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/plans")
    @RateLimited(name = "plans")
    public ResponseEntity<String> plans(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/short-wait")
    @RateLimited(name = "short-wait")
    public ResponseEntity<String> shortWait(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/long-wait")
    @RateLimited(name = "long-wait")
    public ResponseEntity<String> longWait(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/fallback")
    @RateLimited(name = "fallback", fallback = "busy")
    public ResponseEntity<String> fallback(Wish wish) {
        return wish.now();
    }

    ResponseEntity<String> busy() {
        return Wish.text(200, "busy");
    }

    @RequestMapping("/shadow")
    @RateLimited(name = "shadow")
    public ResponseEntity<String> shadow(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/disabled")
    @RateLimited(name = "disabled")
    public ResponseEntity<String> disabled(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/missing-shared")
    @RateLimited(name = "missing-shared")
    public ResponseEntity<String> missingShared(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/missing-deny")
    @RateLimited(name = "missing-deny")
    public ResponseEntity<String> missingDeny(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/missing-skip")
    @RateLimited(name = "missing-skip")
    public ResponseEntity<String> missingSkip(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/address")
    @RateLimited(name = "address")
    public ResponseEntity<String> address(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/root/{id}/{rest}")
    @RateLimited(name = "root")
    public ResponseEntity<String> root(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/rendered")
    @RateLimited(name = "rendered")
    public ResponseEntity<String> rendered(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/login")
    @RateLimited(name = "login")
    public ResponseEntity<String> login(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/block")
    @RateLimited(name = "block")
    public ResponseEntity<String> block(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/calendar")
    @RateLimited(name = "calendar")
    public ResponseEntity<String> calendar(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/warm-up")
    @RateLimited(name = "warm-up")
    public ResponseEntity<String> warmUp(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/failure-rate")
    @CircuitProtected(name = "failure-rate")
    public ResponseEntity<String> failureRate(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/statuses")
    @CircuitProtected(name = "statuses")
    public ResponseEntity<String> statuses(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/ignored")
    @CircuitProtected(name = "ignored")
    public ResponseEntity<String> ignored(Wish wish) {
        return wish.now();
    }

    /** A blocking method cannot have a timeout. */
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
    public ResponseEntity<String> twin(Wish wish) {
        return wish.now();
    }

    @RequestMapping("/twin-b")
    @RateLimited(rate = "1/1h", key = "ip")
    public ResponseEntity<String> twin(Wish wish, @RequestHeader("Host") String host) {
        return wish.now();
    }

    @GetMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    @RateLimited(name = "streams")
    @CircuitProtected(name = "streams")
    public Flux<String> events() {
        return Events.ticks();
    }
}
