package dev.sluice.bench.harness;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Starts applications that each see only their own part of this crowded class path. */
public final class Apps {

    public static final String SPRING = "org\\.springframework\\.boot\\..*";
    public static final String AOP = ".*\\.(Aop|ConfigurationProperties)AutoConfiguration";
    public static final String SLUICE = "dev\\.sluice\\..*";

    /** With a meter registry, so that Sluice's metrics are on. */
    @EnableAutoConfiguration
    static class Base {
        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }
    }

    private Apps() {}

    /** @param wanted patterns for the auto-configurations that it has */
    public static ConfigurableApplicationContext start(
            WebApplicationType type, List<String> wanted, List<Class<?>> beans, String... properties) {
        String excluded = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(name -> wanted.stream().noneMatch(name::matches))
                .collect(Collectors.joining(","));
        return new SpringApplicationBuilder(Base.class)
                .sources(beans.toArray(Class<?>[]::new))
                .web(type)
                .bannerMode(Banner.Mode.OFF)
                .properties("spring.autoconfigure.exclude=" + excluded, "server.address=127.0.0.1")
                // So that a call which Redis did not decide is not admitted, and fails the race.
                .properties("sluice.defaults.limit.on-store-failure=deny")
                .properties(properties)
                .run();
    }
}
