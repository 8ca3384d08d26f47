package dev.sluice.examples;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** An HTTP request without a body, which can be sent any number of times and from any thread. */
final class Request {

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final HttpRequest request;

    private Request(HttpRequest.Builder builder) {
        request = builder.timeout(Duration.ofSeconds(30)).build();
    }

    static Request of(String method, String url) {
        return new Request(HttpRequest.newBuilder(URI.create(url)).method(method, HttpRequest.BodyPublishers.noBody()));
    }

    Request header(String name, String value) {
        return new Request(
                HttpRequest.newBuilder(request, (anyName, anyValue) -> true).header(name, value));
    }

    /** This request from a user who has used no quota yet. */
    Request asNewUser() {
        return header("X-User-ID", UUID.randomUUID().toString());
    }

    Reply send() {
        try {
            var response = CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
            return new Reply(response.statusCode(), response.headers(), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(request.toString(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** Sends it so many times, one after the other. */
    List<Integer> statuses(int times) {
        return IntStream.range(0, times).mapToObj(i -> send().status()).toList();
    }
}
