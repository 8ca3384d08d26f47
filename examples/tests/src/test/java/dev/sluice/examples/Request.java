package dev.sluice.examples;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An HTTP request, which can be sent any number of times and from any thread. */
public final class Request {

    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final HttpRequest request;

    private Request(HttpRequest.Builder builder) {
        request = builder.timeout(Duration.ofSeconds(30)).build();
    }

    static Request of(String method, String url) {
        return new Request(HttpRequest.newBuilder(URI.create(url)).method(method, HttpRequest.BodyPublishers.noBody()));
    }

    public Request header(String name, String value) {
        return new Request(copy().header(name, value));
    }

    /** This request from a user who has used no quota yet. */
    public Request asNewUser() {
        return header("X-User-ID", UUID.randomUUID().toString());
    }

    /** This request from a user whom Spring Security knows. */
    public Request signedIn(String user) {
        byte[] credentials = (user + ":secret").getBytes(StandardCharsets.UTF_8);
        return header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
    }

    public Request json(String body) {
        return new Request(
                copy().header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    Request forwardedFor(String hops) {
        return header("X-Forwarded-For", hops);
    }

    public Reply send() {
        return reply(exchange(request, HttpResponse.BodyHandlers.ofString()));
    }

    Reply upload(HttpRequest.BodyPublisher body) {
        return reply(exchange(copy().POST(body).build(), HttpResponse.BodyHandlers.ofString()));
    }

    /** The first server-sent events' data. It hangs up after them. */
    List<String> events(int count) {
        try (Stream<String> lines =
                exchange(request, HttpResponse.BodyHandlers.ofLines()).body()) {
            return lines.filter(line -> line.startsWith("data:"))
                    .map(line -> line.substring("data:".length()).strip())
                    .limit(count)
                    .toList();
        }
    }

    /** Sends it so many times, one after the other. */
    public List<Integer> statuses(int times) {
        return IntStream.range(0, times).mapToObj(i -> send().status()).toList();
    }

    /** Sends it from another loopback address, which Java 17's client cannot do, and returns the status. */
    int statusFrom(String address) {
        URI uri = request.uri();
        var text = new StringBuilder(request.method() + " " + uri.getRawPath() + " HTTP/1.1\r\n");
        request.headers()
                .map()
                .forEach((name, values) -> values.forEach(value -> text.append(name + ": " + value + "\r\n")));
        text.append("Host: " + uri.getAuthority() + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        try (var socket = new Socket(uri.getHost(), uri.getPort(), InetAddress.getByName(address), 0)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write(text.toString().getBytes(StandardCharsets.UTF_8));
            String response = new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return Integer.parseInt(response.split(" ", 3)[1]);
        } catch (IOException e) {
            throw new UncheckedIOException(request + " from " + address, e);
        }
    }

    @Override
    public String toString() {
        return request + " " + request.headers().map();
    }

    private HttpRequest.Builder copy() {
        return HttpRequest.newBuilder(request, (anyName, anyValue) -> true);
    }

    private static Reply reply(HttpResponse<String> response) {
        return new Reply(response.statusCode(), response.headers(), response.body());
    }

    private static <T> HttpResponse<T> exchange(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        try {
            return CLIENT.send(request, body);
        } catch (IOException e) {
            throw new UncheckedIOException(request.toString(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
