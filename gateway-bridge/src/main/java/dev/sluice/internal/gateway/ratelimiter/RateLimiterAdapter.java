package dev.sluice.internal.gateway.ratelimiter;

import dev.sluice.internal.entry.reactor.ReactivePipeline;
import dev.sluice.internal.gateway.RouteRefusalCounter;
import dev.sluice.internal.gateway.RouteRemovalListener;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.cloud.gateway.event.FilterArgsEvent;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import reactor.core.publisher.Mono;

/** Answers the {@code RequestRateLimiter} filter from the pipeline. */
public final class RateLimiterAdapter
        implements RateLimiter<RouteBucket>, RouteRemovalListener, ApplicationListener<FilterArgsEvent>, Ordered {

    private static final String GATEWAYS_OWN = "redisRateLimiter";

    private final Map<String, RouteBucket> buckets = new ConcurrentHashMap<>();
    private final ReactivePipeline pipeline;
    private final ApplicationContext context;

    public RateLimiterAdapter(ReactivePipeline pipeline, ApplicationContext context) {
        this.pipeline = pipeline;
        this.context = context;
    }

    /** Comes for each filter of each route, default filters included, whenever the routes are built. */
    @Override
    public void onApplicationEvent(FilterArgsEvent event) {
        if (RateLimiterArguments.areIn(event.getArgs())) {
            String route = event.getRouteId();
            RouteRefusalCounter refusals = context.getBeanProvider(RouteRefusalCounter.class)
                    .getIfAvailable(() -> RouteRefusalCounter.UNCOUNTED);
            RateLimiterArguments arguments = RateLimiterArguments.of(route, event.getArgs());
            buckets.put(
                    route,
                    RouteBucket.of(
                            route,
                            arguments,
                            RateLimiterHeaders.from(context.getEnvironment()),
                            refusals.counter(route)));
        }
    }

    @Override
    public void onRemoved(String route) {
        buckets.remove(route);
    }

    /** Ahead of the gateway's own limiter, whose complaint about the same arguments would not name the route. */
    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public Mono<Response> isAllowed(String route, String key) {
        RouteBucket bucket = buckets.get(route);
        if (bucket == null) {
            return withoutArguments(route, key);
        }
        return Mono.defer(() -> pipeline.admit(bucket.guard(), key)).map(bucket::respond);
    }

    /** The Java DSL gives a route's numbers straight to the gateway's own limiter, yet its filter asks this one. */
    private Mono<Response> withoutArguments(String route, String key) {
        if (context.containsBean(GATEWAYS_OWN)
                && context.getBean(GATEWAYS_OWN) instanceof RateLimiter<?> own
                && own.getConfig().containsKey(route)) {
            return own.isAllowed(route, key);
        }
        return Mono.error(RateLimiterArguments.fault(
                route, "it has no rate; give it redis-rate-limiter.replenishRate and .burstCapacity"));
    }

    @Override
    public Map<String, RouteBucket> getConfig() {
        return Collections.unmodifiableMap(buckets);
    }

    @Override
    public Class<RouteBucket> getConfigClass() {
        return RouteBucket.class;
    }

    @Override
    public RouteBucket newConfig() {
        throw new UnsupportedOperationException("Buckets come from redis-rate-limiter.* arguments only");
    }
}
