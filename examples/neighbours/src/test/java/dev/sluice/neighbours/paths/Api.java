package dev.sluice.neighbours.paths;

import java.time.Duration;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Handlers that know nothing of Sluice, under any first segment. On Spring MVC, a {@code Mono} is asynchronous. */
@RestController
@RequestMapping("/{area}")
class Api {

    @RequestMapping({"/open", "/private", "/health", "/{id}/open"})
    String open() {
        return "ok";
    }

    @PostMapping("/json")
    String json(@RequestBody Map<String, Object> body) {
        return body.toString();
    }

    @RequestMapping("/status/{status}")
    ResponseEntity<Void> status(@PathVariable int status) {
        return ResponseEntity.status(status).build();
    }

    @RequestMapping("/later/{status}")
    Mono<ResponseEntity<Void>> later(@PathVariable int status) {
        return Mono.delay(Duration.ofMillis(10)).thenReturn(status(status));
    }

    @RequestMapping("/throws")
    String fails() {
        throw new IllegalStateException("on purpose");
    }

    @RequestMapping("/throws-later")
    Mono<String> failsLater() {
        return Mono.delay(Duration.ofMillis(10)).map(tick -> fails());
    }

    @RequestMapping("/never")
    Mono<String> never() {
        return Mono.never();
    }
}
