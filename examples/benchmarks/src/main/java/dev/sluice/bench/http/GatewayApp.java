package dev.sluice.bench.http;

import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Child;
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
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A gateway with Sluice, or without any of it. It has one route, whose filter its parent chooses. */
public final class GatewayApp {

    enum Work {
        BARE,
        LIMIT,
        FLOOD,
        /** This and the next have no upstream, whose noise would drown so small a cost. */
        EMPTY,
        BREAKER
    }

    static final int FLOOD_RATE = 10;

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

    private GatewayApp() {}

    /** @param args {@code sluice} or {@code stock}, Redis's URL, and the upstream's */
    public static void main(String[] args) {
        boolean sluice = args[0].equals("sluice");
        var context = Apps.start(
                WebApplicationType.REACTIVE,
                List.of(
                        Apps.SPRING,
                        "org\\.springframework\\.cloud\\..*",
                        "io\\.github\\.resilience4j\\.(?!.*Metrics).*",
                        sluice ? Apps.SLUICE : ""),
                List.of(Beans.class),
                "server.port=0",
                "spring.data.redis.url=" + args[1],
                "spring.cloud.circuitbreaker.bulkhead.resilience4j.enabled=false",
                "spring.cloud.circuitbreaker.resilience4j.disable-time-limiter=true");
        Child.serve("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"), order -> {
            Work work = Work.valueOf(order);
            RouteDefinition route = new RouteDefinition();
            route.setId(order);
            route.setUri(URI.create(work == Work.EMPTY || work == Work.BREAKER ? "no://op" : args[2]));
            route.setPredicates(List.of(new PredicateDefinition("Path=/**")));
            route.setFilters(filters(work, sluice));
            context.getBean(Beans.class).routes = List.of(route);
            context.publishEvent(new RefreshRoutesEvent(context));
        });
    }

    private static List<FilterDefinition> filters(Work work, boolean sluice) {
        String rate = String.valueOf(work == Work.FLOOD ? FLOOD_RATE : 100_000_000);
        return switch (work) {
            case BARE, EMPTY -> List.of();
            case BREAKER -> filter(sluice ? "CircuitProtected" : "CircuitBreaker", Map.of("name", "upstream"));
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
