package dev.sluice.examples.shop;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Each user may order five times a minute, and three failures in a row stop all orders for 30 seconds. */
@RestController
public class OrderController {

    private final Backend backend;

    OrderController(Backend backend) {
        this.backend = backend;
    }

    // A client can put anything in a header. Unless your own proxy sets it, key on "user", the signed-in principal.
    @PostMapping("/api/order/create")
    @RateLimited(name = "orders", rate = "5/1m", key = "header['X-User-ID']")
    @CircuitProtected(name = "orders", consecutiveFailures = 3, openFor = "30s")
    public Backend.Receipt create(@RequestHeader("X-User-ID") String user) {
        return backend.placeOrder(user);
    }
}
