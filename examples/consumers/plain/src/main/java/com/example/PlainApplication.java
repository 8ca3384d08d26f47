package com.example;

import dev.sluice.CallRejectedException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.StringJoiner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.stereotype.Service;

/** No web stack: calls a service and prints how each call ended. */
@SpringBootApplication
public class PlainApplication {

    public static void main(String[] args) {
        try (var context = SpringApplication.run(PlainApplication.class, args)) {
            Orders orders = context.getBean(Orders.class);
            System.out.println("limit: " + outcomes(6, orders::create));
            System.out.println("breaker: " + outcomes(4, orders::pay));
        }
    }

    private static String outcomes(int calls, Runnable call) {
        var outcomes = new StringJoiner(" ");
        for (int i = 0; i < calls; i++) {
            try {
                call.run();
                outcomes.add("ok");
            } catch (CallRejectedException e) {
                outcomes.add("refused");
            } catch (IllegalStateException e) {
                outcomes.add("failed");
            }
        }
        return outcomes.toString();
    }

    @Service
    static class Orders {

        @RateLimited(rate = "5/1m", key = "user ?: ip")
        public void create() {}

        @CircuitProtected(consecutiveFailures = 3, openFor = "30s")
        public void pay() {
            throw new IllegalStateException("The bank is away");
        }
    }
}
