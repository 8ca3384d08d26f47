package dev.sluice.examples;

import dev.sluice.internal.redis.RedisServer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Everywhere the scenarios are played: each way to declare a limit or a breaker, on each store. Each is one process,
 * started on first use and ended with the tests.
 *
 * <p>Those on Redis also run with Spring's own handling of forwarded headers, which must change nothing.
 */
enum Stage {
    MVC_IN_MEMORY("mvc", false),
    WEBFLUX_IN_MEMORY("webflux", false),
    ROUTE_BEAN_IN_MEMORY("route-bean", false),
    YAML_ROUTE_IN_MEMORY("yaml-route", false),
    MVC_ON_REDIS("mvc", true),
    WEBFLUX_ON_REDIS("webflux", true),
    ROUTE_BEAN_ON_REDIS("route-bean", true),
    YAML_ROUTE_ON_REDIS("yaml-route", true),

    /** Suspend functions. Not among {@link #all}: it has scenarios of its own, and does not start on Boot 2.7. */
    KOTLIN("kotlin", false);

    /** Together too small to hold the upload that {@link StreamsIT} sends. */
    private static final List<String> LITTLE_MEMORY = List.of("-Xmx64m", "-XX:MaxDirectMemorySize=32m");

    private final String profile;
    private final boolean redis;

    Stage(String profile, boolean redis) {
        this.profile = profile;
        this.redis = redis;
    }

    static List<Stage> all() {
        return Stream.of(values()).filter(stage -> stage != KOTLIN).toList();
    }

    static List<Stage> controllers() {
        return all().stream().filter(stage -> !stage.isRoute()).toList();
    }

    static List<Stage> routes() {
        return Stream.of(values()).filter(Stage::isRoute).toList();
    }

    App app() {
        return this == KOTLIN ? Coroutines.APP : Running.APPS.get(this);
    }

    private boolean isRoute() {
        return profile.contains("route");
    }

    private App launch(RedisServer server, Map<Stage, App> earlier) {
        var arguments = new ArrayList<String>();
        arguments.add("--spring.profiles.active=" + profile + (redis ? ",redis" : ""));
        if (redis) {
            arguments.addAll(
                    List.of("--sluice.store=redis", "--redis.url=" + server.url(), "--sluice.namespace=" + profile));
            // A busy machine must not be taken for an outage, or the scenarios would run in memory.
            arguments.add("--sluice.redis.timeout=10s");
            arguments.add("--server.forward-headers-strategy=framework");
        }
        if (isRoute()) {
            arguments.add("--upstream.url=" + earlier.get(WEBFLUX_IN_MEMORY).url());
        }
        return App.launch(
                profile.equals("mvc") ? "scenarios/mvc" : "scenarios/reactive",
                isRoute() ? LITTLE_MEMORY : List.of(),
                arguments);
    }

    private static final class Coroutines {
        static final App APP = App.launch("scenarios/kotlin", List.of("--server.address=127.0.0.1"))
                .awaitReady();
    }

    // A class is initialised once, so a start-up that fails is not repeated for every test.
    private static final class Running {
        static final Map<Stage, App> APPS = startAll();

        private static Map<Stage, App> startAll() {
            RedisServer server = Shared.startRedis();
            var apps = new EnumMap<Stage, App>(Stage.class);
            for (Stage stage : all()) {
                apps.put(stage, stage.launch(server, apps));
            }
            apps.values().forEach(App::awaitReady);
            // A process's first request is slow enough to upset a scenario that counts seconds.
            apps.values()
                    .forEach(app -> app.get("/disabled").signedIn("warm-up").send());
            return apps;
        }
    }
}
