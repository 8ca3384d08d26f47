package dev.sluice.neighbours.gateway;

import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.handler.predicate.PredicateDefinition;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionLocator;
import org.springframework.context.ApplicationEventPublisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Route definitions that a test changes while the gateway runs, and their upstream. It reads the whole request, fails
 * as often as the header {@code Failures} says, and answers "up". It echoes {@code X-Client-Address}.
 */
public final class Routes implements RouteDefinitionLocator, AutoCloseable {

    private final Map<String, RouteDefinition> definitions = new ConcurrentSkipListMap<>();
    private final Map<String, Integer> calls = new ConcurrentHashMap<>();
    private final ApplicationEventPublisher events;
    private final DisposableServer upstream = HttpServer.create()
            .host("127.0.0.1")
            .handle((request, response) -> {
                int call = calls.merge(request.fullPath(), 1, Integer::sum);
                String address = request.requestHeaders().get("X-Client-Address", "none");
                int status = call <= request.requestHeaders().getInt("Failures", 0) ? 500 : 200;
                return request.receive()
                        .then()
                        .thenEmpty(response.status(status)
                                .header("Content-Type", "text/plain")
                                .header("Echoed-Address", address)
                                .sendString(Mono.just("up")));
            })
            .bindNow();

    Routes(ApplicationEventPublisher events) {
        this.events = events;
    }

    public static App.Builder gateway(Class<?>... beans) {
        return App.on(
                        Server.NETTY,
                        Stream.concat(Stream.of(Routes.class), Stream.of(beans)).toArray(Class<?>[]::new))
                .with(Library.GATEWAY);
    }

    /** A filter in the long form, with the names and values of its arguments in turn. */
    public static FilterDefinition filter(String name, String... arguments) {
        FilterDefinition filter = new FilterDefinition();
        filter.setName(name);
        for (int i = 0; i < arguments.length; i += 2) {
            filter.addArg(arguments[i], arguments[i + 1]);
        }
        return filter;
    }

    /** Defines the route for {@code /<id>} and {@code /<id>/{item}}. A filter is a shortcut or a definition. */
    public RouteDefinition define(String id, Object... filters) {
        RouteDefinition route = new RouteDefinition();
        route.setId(id);
        route.setUri(URI.create(upstream()));
        route.setPredicates(List.of(new PredicateDefinition("Path=/" + id + ",/" + id + "/{item}")));
        route.setFilters(Stream.of(filters)
                .map(filter -> filter instanceof String text ? new FilterDefinition(text) : (FilterDefinition) filter)
                .toList());
        definitions.put(id, route);
        return route;
    }

    /** Defines the route and refreshes all. */
    public void add(String id, Object... filters) {
        define(id, filters);
        refresh();
    }

    public void remove(String id) {
        definitions.remove(id);
    }

    public void refresh() {
        events.publishEvent(new RefreshRoutesEvent(this));
    }

    public String upstream() {
        return "http://127.0.0.1:" + upstream.port();
    }

    public int upstreamCalls(String path) {
        return calls.getOrDefault(path, 0);
    }

    @Override
    public Flux<RouteDefinition> getRouteDefinitions() {
        return Flux.fromIterable(definitions.values());
    }

    @Override
    public void close() {
        upstream.disposeNow();
    }
}
