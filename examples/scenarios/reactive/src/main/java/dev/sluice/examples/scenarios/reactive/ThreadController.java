package dev.sluice.examples.scenarios.reactive;

import dev.sluice.annotation.RateLimited;
import java.util.Objects;
import org.redisson.api.RedissonClient;
import org.springframework.context.annotation.Profile;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A limited handler that depends on where it runs. */
@RestController
@Profile("webflux & redis")
public class ThreadController {

    private final RedissonClient redisson;

    ThreadController(RedissonClient redisson) {
        this.redisson = redisson;
    }

    /** Redisson refuses a blocking call on its own threads, which is where the store's answers arrive. */
    @GetMapping("/threads")
    @RateLimited(name = "threads")
    public Mono<String> visit() {
        return ReactiveSecurityContextHolder.getContext()
                .map(context ->
                        Objects.requireNonNull(context.getAuthentication()).getName())
                .map(user -> user + " " + redisson.getAtomicLong(user).incrementAndGet());
    }
}
