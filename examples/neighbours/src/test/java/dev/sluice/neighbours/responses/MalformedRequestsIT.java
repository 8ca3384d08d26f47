package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.reactive.function.BodyExtractors;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.servlet.function.EntityResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spring answers some faulty requests with 500. A client must not be able to open a breaker with them. */
class MalformedRequestsIT {

    private static final String FORM = "application/x-www-form-urlencoded";
    private static final String JSON = "application/json";
    private static final List<String> TYPES = List.of(JSON, JSON + ";charset=nope", "garbage", "text/plain", FORM);
    private static final String TOO_LARGE = "x".repeat(300_000);

    static class Unknown extends RuntimeException {}

    static class Broken extends RuntimeException {}

    @RestControllerAdvice
    static class Advice {
        @ExceptionHandler
        ResponseEntity<Map<String, String>> unknown(Unknown unknown) {
            return ResponseEntity.status(404).body(Map.of("error", "unknown"));
        }

        @ExceptionHandler
        ResponseEntity<Map<String, String>> broken(Broken broken) {
            return ResponseEntity.status(502).body(Map.of("error", "broken"));
        }
    }

    static class Catalogue {
        @CircuitProtected(name = "service")
        public Mono<String> find() {
            return Mono.error(new Unknown());
        }
    }

    @RestController
    @CircuitProtected(name = "shop")
    static class Products {
        @Autowired
        Catalogue catalogue;

        @GetMapping("/unknown")
        public Mono<String> unknown() {
            return catalogue.find();
        }

        @GetMapping("/replaced")
        public Mono<String> replaced() {
            return catalogue.find().onErrorMap(unknown -> new IllegalStateException("No handler takes this"));
        }

        @GetMapping("/broken")
        public Mono<String> broken() {
            return Mono.error(new Broken());
        }

        @GetMapping("/text")
        public Mono<String> text() {
            return Mono.just("text");
        }
    }

    @RestController
    @CircuitProtected(name = "shop")
    static class ServletForms {
        @PostMapping("/form")
        public String form(WebRequest request) {
            return String.valueOf(request.getParameter("a"));
        }
    }

    @RestController
    @CircuitProtected(name = "shop")
    static class ReactiveForms {
        @PostMapping("/form")
        public Mono<String> form(ServerWebExchange exchange) {
            return exchange.getFormData().thenReturn("read");
        }

        @PostMapping("/parts")
        public Mono<String> parts(ServerWebExchange exchange) {
            return exchange.getMultipartData().thenReturn("read");
        }

        @PostMapping("/file")
        public Mono<String> file(@RequestPart("f") Mono<FilePart> file) {
            return file.map(FilePart::filename);
        }

        @PostMapping("/streamed-parts")
        public Mono<Long> streamedParts(@RequestBody Flux<Part> parts) {
            return parts.count();
        }

        @PostMapping("/whole")
        public Mono<String> whole(@RequestBody Mono<String> body) {
            return body.thenReturn("read");
        }

        @PostMapping("/relay-parts")
        public Mono<Long> relayParts(@RequestBody Mono<String> url) {
            return url.flatMap(known -> WebClient.create(known)
                    .get()
                    .retrieve()
                    .bodyToFlux(Part.class)
                    .count());
        }

        @PostMapping("/relay")
        public Mono<Integer> relay(@RequestBody Mono<String> url) {
            return url.flatMap(known -> WebClient.create(known).get().retrieve().bodyToMono(Integer.class));
        }
    }

    static class ReactiveRouters {
        @Bean
        @CircuitProtected(name = "shop")
        RouterFunction<ServerResponse> router() {
            return RouterFunctions.route()
                    .POST(
                            "/json",
                            request -> request.bodyToMono(Map.class)
                                    .then(ServerResponse.ok().build()))
                    .POST(
                            "/extracted",
                            request -> request.body(BodyExtractors.toMono(Map.class))
                                    .then(ServerResponse.ok().build()))
                    .build();
        }
    }

    static class ServletRouters {
        @Bean
        @CircuitProtected(name = "shop")
        org.springframework.web.servlet.function.RouterFunction<?> router() {
            return org.springframework.web.servlet.function.RouterFunctions.route()
                    .POST(
                            "/json",
                            request -> EntityResponse.fromObject(request.body(Map.class))
                                    .build())
                    .build();
        }
    }

    @RestController
    static class Backend {
        @GetMapping("/mistyped")
        public Mono<Void> mistyped(ServerHttpResponse response) {
            response.getHeaders().set("Content-Type", "garbage");
            return response.setComplete();
        }

        @RequestMapping(path = "/garbage", produces = "application/json")
        public String garbage() {
            return "{";
        }

        @PostMapping(path = "/page", produces = "text/html")
        public String page() {
            return "<p>Down for maintenance";
        }

        @GetMapping("/truncated")
        public ResponseEntity<byte[]> truncated() {
            return ResponseEntity.ok()
                    .header("Content-Type", "multipart/form-data;boundary=b")
                    .body(new byte[] {'-'});
        }
    }

    static class Routes {
        @Bean
        @CircuitProtected(name = "plain")
        RouteLocator plain(RouteLocatorBuilder routes) {
            return rewriting("/plain", routes);
        }

        @Bean
        @CircuitProtected(name = "fallback", fallback = "forward:/busy")
        RouteLocator withFallback(RouteLocatorBuilder routes) {
            return rewriting("/fallback", routes);
        }

        @Bean
        @CircuitProtected(name = "answers")
        RouteLocator rewritingAnswers(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path("/garbage", "/page")
                            .filters(filters -> filters.modifyResponseBody(
                                    Map.class, Map.class, (exchange, body) -> Mono.just(body)))
                            .uri("http://127.0.0.1:" + apps.on(Server.NETTY).port()))
                    .build();
        }

        private static RouteLocator rewriting(String path, RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path(path + "/{id}")
                            .filters(filters -> filters.modifyRequestBody(
                                            Map.class, Map.class, (exchange, body) -> Mono.just(body))
                                    .addRequestHeader("X-Id", "{id}"))
                            .uri("http://127.0.0.1:" + apps.on(Server.NETTY).port()))
                    .build();
        }
    }

    private static final Apps apps = new Apps(server -> App.on(
                    server,
                    Advice.class,
                    Catalogue.class,
                    Products.class,
                    Backend.class,
                    server.isServlet() ? ServletRouters.class : ReactiveRouters.class,
                    server.isServlet() ? ServletForms.class : ReactiveForms.class)
            .properties("sluice.breakers.shop.max-concurrent=1")
            .start());

    private static final App gateway =
            App.on(Server.NETTY, Routes.class).with(Library.GATEWAY).start();

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void anAdviceThatCannotWriteWhatTheClientAcceptsStillDecides(Server server) {
        App app = apps.on(server);

        app.get("/unknown", "Accept", "image/png");
        Breakers.assertCounted(app, "shop", 1, 0);
        Breakers.assertCounted(app, "service", 1, 0);

        app.get("/broken", "Accept", "image/png");
        Breakers.assertCounted(app, "shop", 1, 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aCharsetThatCannotBeWrittenIsNoFailure(Server server) {
        App app = apps.on(server);

        for (String path : List.of("/text", "/unknown")) {
            for (String type : List.of("text/plain", "application/json")) {
                app.get(path, "Accept", type + ";charset=ISO-2022-CN");
                assertNoFailure(app, path + " as " + type);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#all")
    void aFormThatCannotBeDecodedIsNoFailure(Server server) {
        App app = apps.on(server);

        post(app, "/form", FORM, "a=%zz");
        assertNoFailure(app, "a faulty escape");
    }

    @ParameterizedTest
    @EnumSource(names = {"NETTY", "WEBFLUX_ON_TOMCAT"})
    void norIsABodyThatIsTooLargeOrHasBrokenParts(Server server) {
        App app = apps.on(server);

        post(app, "/whole", "text/plain", TOO_LARGE);
        assertNoFailure(app, "a large body");
        post(app, "/form", FORM, "a=" + TOO_LARGE);
        assertNoFailure(app, "a large form");
        post(app, "/parts", "multipart/form-data;boundary=b", "--b");
        assertNoFailure(app, "a part without an end");
        post(app, "/parts", "multipart/form-data", "--b");
        assertNoFailure(app, "parts without a boundary");
        post(app, "/streamed-parts", JSON, "{}");
        assertNoFailure(app, "JSON in place of parts");
        for (String headers : List.of(
                "Content-Disposition: form-data",
                "Content-Disposition: form-data; name=f",
                "Content-Disposition: form-data; name=f; filename*=nope''%zz",
                "Content-Disposition: form-data; name=f\nContent-Type: junk")) {
            for (String path : List.of("/file", "/parts", "/streamed-parts")) {
                post(app, path, "multipart/form-data;boundary=b", "--b\n" + headers + "\n\nx\n--b--\n");
                assertNoFailure(app, path + " with " + headers);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void norIsABodyThatAHandlerFunctionCannotRead(Server server) {
        App app = apps.on(server);

        for (String path : List.of("/json", "/extracted")) {
            for (String type : TYPES) {
                for (String body : List.of("{", "\0\0<\0\0\0")) {
                    post(app, path, type, body);
                    assertNoFailure(app, path + " with " + type);
                }
            }
        }
    }

    @Test
    void aBackendsAnswerThatCannotBeDecodedIsOne() {
        App app = apps.on(Server.NETTY);

        assertThat(post(app, "/relay", "text/plain", "http://127.0.0.1:" + app.port() + "/garbage"))
                .isEqualTo(500);
        Breakers.assertCounted(app, "shop", 0, 1);

        assertThat(post(app, "/relay-parts", "text/plain", "http://127.0.0.1:" + app.port() + "/truncated"))
                .isEqualTo(500);
        Breakers.assertCounted(app, "shop", 0, 2);

        assertThat(post(app, "/relay", "text/plain", "http://127.0.0.1:" + app.port() + "/mistyped"))
                .isEqualTo(500);
        Breakers.assertCounted(app, "shop", 0, 3);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void anExceptionThatGivesWayToAnUnhandledOneIsNotExcusedByItsHandler(Server server) {
        App app = apps.on(server);

        assertThat(app.get("/replaced").statusCode()).isEqualTo(500);
        Breakers.assertCounted(app, "service", 0, 1);
    }

    @Test
    void aRequestThatARoutesFiltersCannotPassOnIsNoFailure() {
        for (String route : List.of("plain", "fallback")) {
            String path = "/" + route + "/id";
            post(gateway, path, JSON, "{\"a\":\"" + TOO_LARGE.repeat(2) + "\"}");
            TYPES.forEach(type -> post(gateway, path, type, "{"));
            post(gateway, path + "%0d%0a1", JSON, "{}");

            assertThat(gateway.post(path, "{}").statusCode()).isEqualTo(404);
            assertThat(Breakers.of(gateway, route).getNumberOfFailedCalls()).isZero();
        }
    }

    @Test
    void anUpstreamsAnswerThatARoutesFilterCannotDecodeIsOne() {
        assertThat(gateway.post("/garbage", "{}").statusCode()).isEqualTo(500);
        assertThat(gateway.post("/page", "{}").statusCode()).isEqualTo(500);

        Breakers.assertCounted(gateway, "answers", 0, 2);
    }

    private static int post(App app, String path, String type, String body) {
        try (Connection client = app.connect("POST " + path + " HTTP/1.1\nHost: test\nContent-Type: " + type
                + "\nContent-Length: " + body.replace("\n", "\r\n").length() + "\n\n" + body)) {
            return client.status();
        }
    }

    /** The breaker has one slot, so the next call is served only once the last has been counted. */
    private static void assertNoFailure(App app, String after) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> app.get("/text").statusCode() == 200);
        assertThat(Breakers.of(app, "shop").getNumberOfFailedCalls()).as(after).isZero();
    }

    @AfterAll
    static void stop() {
        gateway.close();
        apps.close();
    }
}
