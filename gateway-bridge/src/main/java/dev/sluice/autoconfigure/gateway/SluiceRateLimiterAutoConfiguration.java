package dev.sluice.autoconfigure.gateway;

import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import dev.sluice.internal.gateway.ratelimiter.RateLimiterAdapter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.cloud.gateway.config.GatewayAutoConfiguration;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Primary;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Backs {@code RequestRateLimiter}. Runs before the gateway's limiters exist, so any found is the application's. */
@AutoConfiguration(
        after = SluiceGatewayAutoConfiguration.class,
        before = GatewayAutoConfiguration.class,
        beforeName = "org.springframework.cloud.gateway.config.GatewayRedisAutoConfiguration")
@ConditionalOnClass(RateLimiter.class)
@ConditionalOnBean(WebFluxAdapter.class)
@Conditional(SluiceRateLimiterAutoConfiguration.KeepsLimitsShared.class)
public class SluiceRateLimiterAutoConfiguration {

    /**
     * Primary, because with Spring Data Redis the gateway defines a limiter too. An application that has a proxy
     * manager has chosen the gateway's Bucket4j limiter.
     */
    @Bean
    @Primary
    @ConditionalOnMissingBean(
            value = RateLimiter.class,
            type = "io.github.bucket4j.distributed.proxy.AsyncProxyManager")
    RateLimiterAdapter sluiceRateLimiter(ReactivePipeline pipeline, ApplicationContext context) {
        return new RateLimiterAdapter(pipeline, context);
    }

    /** With Spring Data Redis but no Sluice Redis store, the adapter would turn shared limits into local ones. */
    static final class KeepsLimitsShared implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            ClassLoader loader = context.getClassLoader();
            return !ClassUtils.isPresent("org.springframework.data.redis.core.ReactiveRedisTemplate", loader)
                    || ClassUtils.isPresent("dev.sluice.internal.redis.RedisStore", loader);
        }
    }
}
