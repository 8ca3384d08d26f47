package dev.sluice.bench.http;

import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Child;
import dev.sluice.bench.harness.Contender;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.handler.predicate.PredicateDefinition;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionLocator;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A gateway with Sluice, or without any of it. It has one route, whose filter a race chooses. */
public final class GatewayApp implements Contender {

    enum Work {
        BARE,
        LIMIT,
        FLOOD,
        BREAKER,
        TIMEOUT
    }

    static final int FLOOD_RATE = 10;

    private static final Map<String, String> FLOOD_BY_PATH = Map.of(
            "sluice.limits.flood.paths", "/**",
            "sluice.limits.flood.algo", "token-bucket",
            "sluice.limits.flood.rate", FLOOD_RATE + "/s",
            "sluice.limits.flood.key", "header['X-Key']");

    static class Beans {
        volatile List<RouteDefinition> routes = List.of();

        /** Tomcat is on the class path too. */
        @Bean
        NettyReactiveWebServerFactory server() {
            return new NettyReactiveWebServerFactory();
        }

        @Bean
        RouteDefinitionLocator chosenRoutes() {
            return () -> Flux.fromIterable(routes);
        }

        @Bean
        KeyResolver byKey() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-Key"));
        }
    }

    final ConfigurableApplicationContext context;
    private final boolean sluice;
    private final String upstream;

    GatewayApp(boolean sluice, String redis, String upstream, Class<?> beans) {
        this.sluice = sluice;
        this.upstream = upstream;
        this.context = Apps.start(
                WebApplicationType.REACTIVE,
                List.of(
                        Apps.SPRING,
                        "org\\.springframework\\.cloud\\..*",
                        "io\\.github\\.resilience4j\\..*",
                        sluice ? Apps.SLUICE : ""),
                List.of(beans),
                "server.port=0",
                "spring.data.redis.url=" + redis,
                "spring.cloud.circuitbreaker.bulkhead.resilience4j.enabled=false",
                "spring.cloud.circuitbreaker.resilience4j.disable-time-limiter-map.breaker=true");
    }

    /** @param args {@code sluice}, {@code paths} or {@code stock}, Redis's URL, and the upstream's */
    public static void main(String[] args) {
        if (args[0].equals("paths")) {
            System.getProperties().putAll(FLOOD_BY_PATH);
        }
        GatewayApp app = new GatewayApp(!args[0].equals("stock"), args[1], args[2], Beans.class);
        Child.serve(
                "http://127.0.0.1:" + app.context.getEnvironment().getProperty("local.server.port"),
                order -> app.choose(Work.valueOf(order)));
    }

    static String name(boolean sluice) {
        return sluice ? "Sluice" : "The gateway's filters";
    }

    @Override
    public String name() {
        return name(sluice);
    }

    void choose(Work work) {
        RouteDefinition route = new RouteDefinition();
        route.setId(work.name());
        route.setUri(URI.create(upstream));
        route.setPredicates(List.of(new PredicateDefinition("Path=/**")));
        route.setFilters(filters(work));
        context.getBean(Beans.class).routes = List.of(route);
        context.publishEvent(new RefreshRoutesEvent(context));
    }

    @Override
    public void close() {
        context.close();
    }

    private List<FilterDefinition> filters(Work work) {
        String rate = String.valueOf(work == Work.FLOOD ? FLOOD_RATE : 100_000_000);
        return switch (work) {
            case BARE -> List.of();
            case BREAKER -> filter(sluice ? "CircuitProtected" : "CircuitBreaker", Map.of("name", "breaker"));
            case TIMEOUT ->
                sluice
                        ? filter("CircuitProtected", Map.of("name", "timeout", "timeout", "1s"))
                        : filter("CircuitBreaker", Map.of("name", "timeout"));
            case LIMIT, FLOOD ->
                sluice
                        ? filter(
                                "RateLimited",
                                Map.of("algo", "token-bucket", "rate", rate + "/s", "key", "header['X-Key']"))
                        : filter(
                                "RequestRateLimiter",
                                Map.of(
                                        "redis-rate-limiter.replenishRate",
                                        rate,
                                        "redis-rate-limiter.burstCapacity",
                                        rate,
                                        "key-resolver",
                                        "#{@byKey}"));
        };
    }

    private static List<FilterDefinition> filter(String name, Map<String, String> arguments) {
        FilterDefinition filter = new FilterDefinition(name);
        filter.setArgs(arguments);
        return List.of(filter);
    }
}
