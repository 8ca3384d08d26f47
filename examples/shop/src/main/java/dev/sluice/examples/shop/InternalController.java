package dev.sluice.examples.shop;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** What the gateway's routes call. Nothing here is annotated, so every refusal on those routes is the gateway's own. */
@RestController
@RequestMapping("/internal")
public class InternalController {

    private final Backend backend;

    InternalController(Backend backend) {
        this.backend = backend;
    }

    @GetMapping("/products")
    public List<String> products() {
        return backend.products();
    }

    @GetMapping("/recommendations")
    public List<String> recommendations() {
        return backend.recommendations();
    }

    @PostMapping("/orders")
    public Backend.Receipt order(@RequestHeader("X-User-ID") String user) {
        return backend.placeOrder(user);
    }

    /** Stands in for a language model. */
    @PostMapping(path = "/assistant", produces = "application/json")
    public String assistant() {
        return """
                {"choices":[{"message":{"role":"assistant","content":"Try the kettle."},"finish_reason":"stop"}],
                 "usage":{"prompt_tokens":20,"completion_tokens":5,"total_tokens":25}}
                """;
    }
}
