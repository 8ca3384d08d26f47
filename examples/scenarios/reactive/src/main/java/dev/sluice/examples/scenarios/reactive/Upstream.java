package dev.sluice.examples.scenarios.reactive;

import dev.sluice.examples.scenarios.Events;
import dev.sluice.examples.scenarios.Wish;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the routes call or fall back to. Nothing here is limited, so every refusal on a route is the gateway's own. */
@RestController
class Upstream {

    @RequestMapping("/upstream/answer")
    Mono<ResponseEntity<String>> answer(Wish wish) {
        return wish.later();
    }

    @RequestMapping("/busy")
    ResponseEntity<String> busy() {
        return Wish.text(200, "busy");
    }

    @GetMapping(path = "/upstream/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> events() {
        return Events.ticks();
    }

    /** Answers with the number of bytes received. */
    @PostMapping("/upstream/upload")
    Mono<String> upload(ServerHttpRequest request) {
        return request.getBody()
                .reduce(0L, (total, buffer) -> total + discard(buffer))
                .map(String::valueOf);
    }

    private static int discard(DataBuffer buffer) {
        int size = buffer.readableByteCount();
        DataBufferUtils.release(buffer);
        return size;
    }

    @Bean
    static SimpleUrlHandlerMapping echo() {
        WebSocketHandler echo = session ->
                session.send(session.receive().map(message -> session.textMessage(message.getPayloadAsText())));
        return new SimpleUrlHandlerMapping(Map.of("/upstream/echo", echo), -1);
    }
}
