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

    /** Every user of this shop has the same password. */
    boolean accepts(String password) {
        return password.equals("secret");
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
