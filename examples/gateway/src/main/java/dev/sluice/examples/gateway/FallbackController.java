package dev.sluice.examples.gateway;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Answers when the shop fails to recommend, and in its place while that route's breaker is open. */
@RestController
class FallbackController {

    @GetMapping("/bestsellers")
    List<String> bestsellers() {
        return List.of("kettle");
    }
}
