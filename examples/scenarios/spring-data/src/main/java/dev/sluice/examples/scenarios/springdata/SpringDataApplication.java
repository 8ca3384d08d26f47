package dev.sluice.examples.scenarios.springdata;

import dev.sluice.annotation.RateLimited;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Leaves both Redis clients to their auto-configurations. */
@SpringBootApplication
public class SpringDataApplication {

    public static void main(String[] args) {
        SpringApplication.run(SpringDataApplication.class, args);
    }

    @RestController
    public static class Visits {

        private final StringRedisTemplate redis;

        Visits(StringRedisTemplate redis) {
            this.redis = redis;
        }

        @GetMapping("/visits")
        @RateLimited(name = "visits")
        public String visit() {
            return String.valueOf(redis.opsForValue().increment("visits"));
        }

        /** Needs Redis for its limit only. */
        @GetMapping("/client")
        @RateLimited(name = "client")
        public String client() {
            return redis.getRequiredConnectionFactory().getClass().getSimpleName();
        }
    }
}
