package dev.sluice.autoconfigure.redis;

import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.internal.store.Store;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Reports the store's state in the health endpoint. The status is always UP, since the application works without Redis
 * and must stay in its load balancer. Boot 4 moved the health types, so there is a bean for each package.
 */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean(Store.class)
@ConditionalOnProperty(name = "management.health.sluice.enabled", matchIfMissing = true)
public class SluiceHealthAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
    static class BeforeBoot4 {
        @Bean
        org.springframework.boot.actuate.health.HealthIndicator sluiceHealthIndicator(Store store) {
            return () -> org.springframework.boot.actuate.health.Health.up()
                    .withDetails(store.details())
                    .build();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
    @ConditionalOnMissingClass("org.springframework.boot.actuate.health.HealthIndicator")
    static class SinceBoot4 {
        @Bean
        org.springframework.boot.health.contributor.HealthIndicator sluiceHealthIndicator(Store store) {
            return () -> org.springframework.boot.health.contributor.Health.up()
                    .withDetails(store.details())
                    .build();
        }
    }
}
