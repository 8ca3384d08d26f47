package dev.sluice.examples.scenarios;

import dev.sluice.RejectionRenderer;
import dev.sluice.internal.entry.http.ProblemJsonRenderer;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;

/** Serves the scenarios on whichever web stack it is packaged with. */
@SpringBootApplication
public class ScenarioApplication {

    public static void main(String[] args) {
        SpringApplication.run(ScenarioApplication.class, args);
    }

    /** Replaces the body for one limit only, so that the other scenarios show the default. */
    @Bean
    RejectionRenderer renderer() {
        var usual = new ProblemJsonRenderer();
        return rejection -> rejection.name().equals("rendered")
                ? new RejectionRenderer.Body("text/plain", "Slow down")
                : usual.render(rejection);
    }

    /** The application's own client, whose threads Sluice then shares. */
    @Bean(destroyMethod = "shutdown")
    @Profile("redis")
    RedissonClient redisson(@Value("${redis.url}") String url) {
        var config = new Config();
        config.useSingleServer().setAddress(url).setConnectionMinimumIdleSize(1);
        return Redisson.create(config);
    }
}
