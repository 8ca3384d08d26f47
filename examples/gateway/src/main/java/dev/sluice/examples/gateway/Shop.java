package dev.sluice.examples.gateway;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.stereotype.Component;

/** Makes plain gateway routes to the shop. The annotations on the beans that return them do the rest. */
@Component
class Shop {

    private final RouteLocatorBuilder builder;
    private final String url;

    Shop(RouteLocatorBuilder builder, @Value("${shop.url}") String url) {
        this.builder = builder;
        this.url = url;
    }

    /** One route, from a path of the gateway to a path of the shop. */
    RouteLocator route(String id, String from, String to) {
        return builder.routes()
                .route(
                        id,
                        route -> route.path(from)
                                .filters(filters -> filters.setPath(to))
                                .uri(url))
                .build();
    }
}
