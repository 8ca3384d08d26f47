package dev.sluice.neighbours.testing;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.function.Supplier;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** The application that the tests of testing try out. */
final class Greetings {

    private Greetings() {}

    interface Names {
        @CircuitProtected(fallback = "nobody")
        String name();
    }

    static class StoredNames implements Names {
        @Override
        public String name() {
            return "Ann";
        }

        String nobody() {
            return "nobody";
        }
    }

    static class Words {
        @RateLimited(name = "words", rate = "1/1h")
        public String word() {
            return "Hello";
        }
    }

    static class Marks {
        @RateLimited
        public String mark() {
            return "!";
        }
    }

    @RestController
    static class Greeter implements Supplier<Mono<String>> {
        @Override
        @GetMapping("/hello")
        @RateLimited(name = "hello", rate = "1/1h", key = "header['X-User']")
        public Mono<String> get() {
            return Mono.just("Hello");
        }
    }

    @SpringBootConfiguration
    @EnableAutoConfiguration
    static class Application {}
}
