package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Streams pass through a limit and a breaker, and outlast the breaker's timeout of three seconds. */
class StreamsIT {

    private static final int MEGABYTE = 1 << 20;

    @Test
    void eventsArriveAsTheyAreSent() {
        // All at once, since these mostly wait.
        var streams = new EnumMap<Stage, CompletableFuture<List<String>>>(Stage.class);
        for (Stage stage : Stage.all()) {
            Request request = events(stage);
            streams.put(
                    stage, CompletableFuture.supplyAsync(() -> request.events(8), task -> new Thread(task).start()));
        }

        assertThat(streams).allSatisfy((stage, stream) -> {
            assertThat(stream.orTimeout(30, TimeUnit.SECONDS).join())
                    .hasSize(8)
                    .startsWith("tick-0")
                    .endsWith("tick-7");

            Reply refused = events(stage).send();
            assertThat(refused.status()).isEqualTo(429);
            assertThat(refused.header("Content-Type")).startsWith("application/problem+json");
            assertThat(refused.retryAfter()).isPositive();
            assertThat(refused.body()).endsWith("\"violated-policies\":[\"streams\"]}");
        });
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.examples.Stage#routes")
    @Execution(ExecutionMode.CONCURRENT)
    void aWebSocketIsChargedOnceAndStaysOpen(Stage stage) {
        var echoes = new LinkedBlockingQueue<String>();
        WebSocket socket = connect(stage, echoes);
        try {
            await().during(Duration.ofMillis(3500))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> {
                        socket.sendText("hello", true).join();
                        return "hello".equals(echoes.poll(10, TimeUnit.SECONDS));
                    });
        } finally {
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "").join();
        }

        assertThatThrownBy(() -> connect(stage, echoes))
                .cause()
                .isInstanceOfSatisfying(
                        WebSocketHandshakeException.class,
                        refusal ->
                                assertThat(refusal.getResponse().statusCode()).isEqualTo(429));
    }

    @ParameterizedTest
    @EnumSource(names = {"ROUTE_BEAN_IN_MEMORY", "YAML_ROUTE_ON_REDIS"})
    void anUploadLargerThanTheGatewaysMemoryPassesThrough(Stage stage) {
        Request upload = stage.app().post("/upload");

        Reply reply =
                upload.upload(HttpRequest.BodyPublishers.ofByteArrays(Collections.nCopies(100, new byte[MEGABYTE])));

        assertThat(reply.body()).isEqualTo(String.valueOf(100 * MEGABYTE));
        assertThat(reply.header("X-RateLimit-Remaining")).isEqualTo("0");
        assertThat(upload.send().status()).isEqualTo(429);
    }

    private static Request events(Stage stage) {
        return stage.app().get("/events").header("Accept", "text/event-stream");
    }

    private static WebSocket connect(Stage stage, BlockingQueue<String> received) {
        var listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                received.add(text.toString());
                return WebSocket.Listener.super.onText(socket, text, last);
            }
        };
        URI uri = URI.create(stage.app().url().replace("http:", "ws:") + "/echo");
        return Request.CLIENT
                .newWebSocketBuilder()
                .connectTimeout(Duration.ofSeconds(30))
                .buildAsync(uri, listener)
                .join();
    }
}
