package dev.sluice.neighbours.keys;

import dev.sluice.neighbours.App;
import java.util.Map;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.core.env.MapPropertySource;

final class Changes {

    private Changes() {}

    /** Puts these properties in force, in place of those of the last change. */
    static void apply(App app, Map<String, Object> properties) {
        app.context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("change", properties));
        app.context.publishEvent(new EnvironmentChangeEvent(properties.keySet()));
    }
}
