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

/** The limiter behind the gateway's {@code RequestRateLimiter} filter. Its buckets come and go with their routes. */
public final class RateLimiterAdapter
        implements RateLimiter<RouteBucket>, RouteRemovalListener, ApplicationListener<FilterArgsEvent>, Ordered {

    private static final String GATEWAY_LIMITER_BEAN = "redisRateLimiter";

    private final Map<String, RouteBucket> buckets = new ConcurrentHashMap<>();
    private final ReactivePipeline pipeline;
    private final ApplicationContext context;

    public RateLimiterAdapter(ReactivePipeline pipeline, ApplicationContext context) {
        this.pipeline = pipeline;
        this.context = context;
    }

    /** The gateway fires this event for each filter of each route, default filters included, when it builds routes. */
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

    /** Runs before the gateway's own limiter, whose error for the same bad arguments would not name the route. */
    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public Mono<Response> isAllowed(String route, String key) {
        RouteBucket bucket = buckets.get(route);
        if (bucket == null) {
            return delegateToGatewayLimiter(route, key);
        }
        return Mono.defer(() -> pipeline.admit(bucket.guard(), key)).map(bucket::respond);
    }

    /** The Java DSL configures the gateway's own limiter directly, yet its filter calls this primary bean. */
    private Mono<Response> delegateToGatewayLimiter(String route, String key) {
        if (context.containsBean(GATEWAY_LIMITER_BEAN)
                && context.getBean(GATEWAY_LIMITER_BEAN) instanceof RateLimiter<?> own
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
