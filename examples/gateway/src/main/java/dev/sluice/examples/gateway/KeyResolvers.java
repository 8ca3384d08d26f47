package dev.sluice.examples.gateway;

import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

/** For the route in application.yml that was written for the gateway's own limiter. */
@Configuration(proxyBeanMethods = false)
class KeyResolvers {

    @Bean
    KeyResolver byUser() {
        return exchange -> Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("X-User-ID"));
    }
}
