package dev.sluice.examples.scenarios.mvc;

import dev.sluice.annotation.RateLimited;
import java.util.Objects;
import org.redisson.api.RedissonClient;
import org.springframework.context.annotation.Profile;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** A limited handler that depends on where it runs. */
@RestController
@Profile("redis")
public class ThreadController {

    private final RedissonClient redisson;

    ThreadController(RedissonClient redisson) {
        this.redisson = redisson;
    }

    /** Redisson refuses a blocking call on its own threads, which is where the store's answers arrive. */
    @GetMapping("/threads")
    @RateLimited(name = "threads")
    public String visit() {
        String user = Objects.requireNonNull(SecurityContextHolder.getContext().getAuthentication())
                .getName();
        return user + " " + redisson.getAtomicLong(user).incrementAndGet();
    }
}
