package com.example;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
public class MvcApplication {

    public static void main(String[] args) {
        SpringApplication.run(MvcApplication.class, args);
    }

    @RestController
    static class Orders {

        @GetMapping("/order")
        @RateLimited(rate = "5/1m", key = "user ?: ip")
        String create() {
            return "ordered";
        }

        @GetMapping("/pay")
        @CircuitProtected(consecutiveFailures = 3, openFor = "30s")
        String pay() {
            throw new IllegalStateException("The bank is away");
        }
    }
}
