package dev.sluice.neighbours.gateway;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;

/** A model server on loopback. It reads each request, and gives the reply that was set for its {@code Key} header. */
final class MockModel implements AutoCloseable {

    interface Reply extends Function<HttpServerResponse, Publisher<Void>> {}

    record Request(String body, String acceptEncoding) {}

    private final Map<String, List<Reply>> replies = new ConcurrentHashMap<>();
    private final Map<String, List<Request>> requests = new ConcurrentHashMap<>();
    private final DisposableServer server = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> request.receive()
                    .aggregate()
                    .asString()
                    .defaultIfEmpty("")
                    .flatMapMany(body -> {
                        String key = request.requestHeaders().get("Key");
                        requests(key)
                                .add(new Request(body, request.requestHeaders().get("Accept-Encoding", "none")));
                        return replies.get(key).get(requests(key).size() - 1).apply(response);
                    }))
            .bindNow();

    /** Sets the replies to a key's requests, in turn. */
    void answer(String key, Reply... inTurn) {
        replies.put(key, List.of(inTurn));
    }

    List<Request> requests(String key) {
        return requests.computeIfAbsent(key, absent -> new CopyOnWriteArrayList<>());
    }

    String url() {
        return "http://127.0.0.1:" + server.port();
    }

    @Override
    public void close() {
        server.disposeNow();
    }
}
