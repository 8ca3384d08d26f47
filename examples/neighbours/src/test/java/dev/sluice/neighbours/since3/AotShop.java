package dev.sluice.neighbours.since3;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.NoSuchElementException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** For {@link AotIT}. Boot finds the generated initializer by the name of a top-level main class. */
@Configuration
@EnableAutoConfiguration
public class AotShop {

    public static void main(String[] arguments) {
        AotProcess.announce(SpringApplication.run(AotShop.class, arguments));
    }

    @Bean
    TomcatServletWebServerFactory server() {
        return new TomcatServletWebServerFactory();
    }

    @RestController
    static class Items {

        @GetMapping("/limited/{item}")
        @RateLimited(name = "items", rate = "1/h", key = "{#item, user ?: ip}")
        public String limited(@PathVariable String item) {
            return item;
        }

        @GetMapping("/protected/{item}")
        @CircuitProtected(consecutiveFailures = 2, openFor = "1h", fallback = "busy")
        public String find(@PathVariable String item) {
            return switch (item) {
                case "unknown" -> throw new NoSuchElementException();
                case "broken" -> throw new IllegalStateException();
                default -> item;
            };
        }

        String busy(String item, Throwable cause) {
            return item + ": " + cause.getClass().getSimpleName();
        }
    }

    @RestControllerAdvice
    static class Advice {

        @ExceptionHandler(NoSuchElementException.class)
        ResponseEntity<String> unknown() {
            return ResponseEntity.status(404).body("no such item");
        }
    }
}
