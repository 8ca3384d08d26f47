package dev.sluice.examples.shop;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** Stands for the database and the payment provider of a real shop, and fails on request. */
@Component
public class Backend {

    public record Receipt(long order, String user) {}

    private final AtomicLong orders = new AtomicLong();
    private volatile boolean failing;

    List<String> products() {
        return List.of("kettle", "teapot", "teacup");
    }

    List<String> recommendations() {
        failIfAsked();
        return List.of("teapot", "teacup");
    }

    Receipt placeOrder(String user) {
        failIfAsked();
        return new Receipt(orders.incrementAndGet(), user);
    }

    void setFailing(boolean failing) {
        this.failing = failing;
    }

    private void failIfAsked() {
        if (failing) {
            throw new IllegalStateException("The backend was told to fail");
        }
    }
}
