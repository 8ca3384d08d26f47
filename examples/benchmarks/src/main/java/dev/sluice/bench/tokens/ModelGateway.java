package dev.sluice.bench.tokens;

import dev.sluice.bench.harness.Apps;
import dev.sluice.bench.harness.Child;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;

/** A gateway with four routes to a model. Each route's path is its name. */
public final class ModelGateway {

    static final String BARE = "bare";
    static final String AMPLE = "ample";
    static final String RESERVING = "reserving";
    static final String AFTERWARDS = "afterwards";

    static class Beans {
        /** Tomcat is on the class path too. */
        @Bean
        NettyReactiveWebServerFactory server() {
            return new NettyReactiveWebServerFactory();
        }

        @Bean
        RouteLocator modelRoutes(RouteLocatorBuilder builder, @Value("${model}") String model) {
            RouteLocatorBuilder.Builder routes = builder.routes();
            for (String name : List.of(BARE, AMPLE, RESERVING, AFTERWARDS)) {
                routes.route(name, route -> route.path("/" + name).uri(model));
            }
            return routes.build();
        }
    }

    private ModelGateway() {}

    /** @param args Redis's URL, the model's, and the budget in tokens */
    public static void main(String[] args) {
        String[] properties = Stream.of(
                        // The timeout is long, so that a burst on a small machine is not taken for an outage.
                        Stream.of("server.port=0", "sluice.redis.timeout=5s"),
                        Stream.of("spring.data.redis.url=" + args[0], "model=" + args[1]),
                        limit(AMPLE, "1000000000", "tokens.estimate"),
                        limit(RESERVING, args[2], "tokens.estimate"),
                        limit(AFTERWARDS, args[2], "1"))
                .flatMap(group -> group)
                .toArray(String[]::new);
        String port = Apps.start(
                        WebApplicationType.REACTIVE,
                        List.of(
                                Apps.SPRING,
                                "org\\.springframework\\.cloud\\..*",
                                "io\\.github\\.resilience4j\\..*",
                                Apps.SLUICE),
                        List.of(Beans.class),
                        properties)
                .getEnvironment()
                .getRequiredProperty("local.server.port");
        Child.serve("http://127.0.0.1:" + port, order -> {});
    }

    /** A sliding window of an hour, in which nothing comes back during a race. */
    private static Stream<String> limit(String route, String budget, String cost) {
        return Stream.of("routes=" + route, "rate=" + budget + "/1h", "cost=" + cost, "actual-cost=tokens.total")
                .map(setting -> "sluice.limits." + route + "." + setting);
    }
}
