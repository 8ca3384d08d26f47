package dev.sluice.examples.shop;

import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The switch that makes orders and recommendations fail, so that there is something for a breaker to do. */
@RestController
@RequestMapping("/backend")
public class BackendController {

    private final Backend backend;

    BackendController(Backend backend) {
        this.backend = backend;
    }

    @PostMapping("/fail")
    public void fail() {
        backend.setFailing(true);
    }

    @PostMapping("/recover")
    public void recover() {
        backend.setFailing(false);
    }
}
