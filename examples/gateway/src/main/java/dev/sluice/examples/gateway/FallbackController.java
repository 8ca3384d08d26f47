package dev.sluice.examples.gateway;

import dev.sluice.annotation.CircuitProtected;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Answers when the shop fails to recommend, and in its place while that route's breaker is open. */
@RestController
public class FallbackController {

    @GetMapping("/bestsellers")
    @CircuitProtected(name = "bestsellers", timeout = "1s")
    public Mono<List<String>> bestsellers() {
        return Mono.just(List.of("kettle"));
    }
}
