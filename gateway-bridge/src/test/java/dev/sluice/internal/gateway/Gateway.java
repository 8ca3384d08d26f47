package dev.sluice.internal.gateway;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** A gateway on a free loopback port, before an upstream that answers {@code /status/<code>} with that status. */
final class Gateway implements AutoCloseable {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final AtomicInteger upstreamCalls = new AtomicInteger();
    final ConfigurableApplicationContext context;
    private final DisposableServer upstream;

    Gateway(Class<?> routes, String... properties) {
        upstream = HttpServer.create()
                .host("127.0.0.1")
                .handle((request, response) -> {
                    upstreamCalls.incrementAndGet();
                    Matcher status = Pattern.compile("/status/(\\d+)").matcher(request.uri());
                    // The request says which headers the answer is to have.
                    request.requestHeaders().forEach(header -> {
                        if (header.getKey().startsWith("Echo-")) {
                            response.addHeader(header.getKey().substring(5), header.getValue());
                        }
                    });
                    Flux<String> body = request.uri().endsWith("/slow")
                            ? Flux.just("up").concatWith(Flux.never())
                            : Flux.just("up");
                    return request.uri().endsWith("/hang")
                            ? Mono.never()
                            : response.status(status.find() ? Integer.parseInt(status.group(1)) : 200)
                                    .sendString(body);
                })
                .bindNow();
        try {
            context = new SpringApplicationBuilder(Application.class, routes)
                    .bannerMode(Banner.Mode.OFF)
                    .properties(
                            "server.port=0", "server.address=127.0.0.1", "upstream=http://127.0.0.1:" + upstream.port())
                    .properties("sluice.store=memory")
                    .properties(properties)
                    .run();
        } catch (RuntimeException e) {
            upstream.disposeNow();
            throw e;
        }
    }

    /** @param headers names and values, in turn */
    HttpResponse<String> get(String path, String... headers) {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(10));
        return HTTP.sendAsync(
                        (headers.length > 0 ? request.headers(headers) : request).build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }

    List<Integer> statuses(int calls, String path, String... headers) {
        return IntStream.range(0, calls)
                .mapToObj(i -> get(path, headers).statusCode())
                .toList();
    }

    @Override
    public void close() {
        context.close();
        upstream.disposeNow();
    }

    @EnableAutoConfiguration
    @RestController
    static class Application {
        @RequestMapping("/busy")
        String busy() {
            return "busy";
        }
    }
}
