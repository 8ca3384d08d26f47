package dev.sluice.internal.gateway.ratelimiter;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;

/** A route's token bucket, whose guard takes the key as its call. Usage is in the store, so it survives a refresh. */
record RouteBucket(
        Guard<String> guard, RateLimiterArguments arguments, RateLimiterHeaders headers, Runnable countRefusal) {

    static RouteBucket of(
            String route, RateLimiterArguments arguments, RateLimiterHeaders headers, Runnable countRefusal) {
        Quota quota = quota(route, arguments);
        Limit<String> limit = Limit.of(quota, arguments.requestedTokens());
        return new RouteBucket(Guard.of(List.of(limit)), arguments, headers, countRefusal);
    }

    RateLimiter.Response respond(Admission admission) {
        if (admission instanceof Refusal) {
            countRefusal.run();
        }
        List<LimitStatus> limits = admission.limits();
        // The gateway's own limiter also reports -1 when the balance is unknown.
        long remaining = limits.isEmpty() ? -1 : limits.get(0).balance().remaining();
        return new RateLimiter.Response(admission instanceof Permit, headers.of(arguments, remaining));
    }

    private static Quota quota(String route, RateLimiterArguments arguments) {
        // The prefix avoids a clash with a RateLimited filter on the same route, which is named by the id alone.
        String name = "request-rate-limiter/" + URLEncoder.encode(route, StandardCharsets.UTF_8);
        try {
            // A burst of 0 refuses every request, which a quota expresses as a rate of 0.
            Rate rate = new Rate(arguments.burstCapacity() == 0 ? 0 : arguments.replenishRate(), Micros.SECOND);
            return new Quota(name, Algorithm.TOKEN_BUCKET, rate, arguments.burstCapacity());
        } catch (IllegalArgumentException e) {
            throw RateLimiterArguments.fault(route, String.valueOf(e.getMessage()));
        }
    }
}
