package dev.sluice.neighbours;

import dev.sluice.internal.redis.RedisServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** An application in this JVM, on a free loopback port. Where a method takes headers, they are names and values in turn. */
public final class App implements AutoCloseable {

    private static final boolean BOOT_2 = System.getProperty("line").equals("boot-2.7");

    /** The prefix of the gateway's properties on this Boot line. */
    public static final String GATEWAY = BOOT_2 ? "spring.cloud.gateway" : "spring.cloud.gateway.server.webflux";

    /** The prefix of Redis's properties on this Boot line. */
    public static final String REDIS = BOOT_2 ? "spring.redis" : "spring.data.redis";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public final ConfigurableApplicationContext context;

    private App(ConfigurableApplicationContext context) {
        this.context = context;
    }

    public static Builder on(Server server, Class<?>... beans) {
        Builder builder = withoutServer(beans);
        builder.application
                .web(server.type())
                .initializers((GenericApplicationContext context) ->
                        context.registerBean(server.factory().orElseThrow()));
        return builder;
    }

    public static Builder withoutServer(Class<?>... beans) {
        return new Builder(new SpringApplicationBuilder(beans)
                .sources(AutoConfigured.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties("server.port=0", "server.address=127.0.0.1", "server.shutdown=immediate"));
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public HttpRequest.Builder request(String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path))
                .timeout(Duration.ofSeconds(10));
        return headers.length > 0 ? request.headers(headers) : request;
    }

    public CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    public HttpResponse<String> get(String path, String... headers) {
        return send(request(path, headers)).join();
    }

    public HttpResponse<String> post(String path, String json, String... headers) {
        return send(request(path, headers)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json)))
                .join();
    }

    /** Of so many calls, one after the other. */
    public List<Integer> statuses(int calls, String path, String... headers) {
        return IntStream.range(0, calls)
                .mapToObj(i -> get(path, headers).statusCode())
                .toList();
    }

    /** Opens a connection and sends the text as it is. */
    public Connection connect(String text) {
        return new Connection(port()).send(text);
    }

    @Override
    public void close() {
        context.close();
    }

    public static final class Builder {

        private final SpringApplicationBuilder application;
        private final List<Library> libraries = new ArrayList<>();

        private Builder(SpringApplicationBuilder application) {
            this.application = application;
        }

        public Builder with(Library... more) {
            libraries.addAll(List.of(more));
            return properties("libraries=" + libraries);
        }

        /** Keeps the limits there. The timeout is long, so that a busy machine is not taken for an outage. */
        public Builder with(RedisServer redis) {
            return with(Library.REDIS_STORE).properties(REDIS + ".url=" + redis.url(), "sluice.redis.timeout=5s");
        }

        public Builder properties(String... properties) {
            application.properties(properties);
            return this;
        }

        public App start() {
            return new App(application.run());
        }
    }

    @EnableAutoConfiguration
    static class AutoConfigured {}
}
