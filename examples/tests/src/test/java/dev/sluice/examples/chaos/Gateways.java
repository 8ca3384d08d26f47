package dev.sluice.examples.chaos;

import dev.sluice.examples.App;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Three gateway processes on one Redis. Their routes answer by themselves, so an answer's time is Sluice's. */
final class Gateways implements AutoCloseable {

    static final int PER_SECOND = 100;

    /** The routes. Each has one limit, of its own name. */
    enum Route {
        LOCAL("rate=" + PER_SECOND + "/s"),
        ALLOW("rate=" + PER_SECOND + "/s", "on-store-failure=allow"),
        /** Gets a new key on each call, and answers 503 whenever Redis did not decide. */
        WITNESS("rate=10/1m", "key=query['key']", "on-store-failure=deny");

        private final String settings;

        Route(String... settings) {
            this.settings = String.join(" ", settings);
        }

        String id() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    final List<App> apps;

    /** Launches them, and does not wait. */
    Gateways(String... properties) {
        List<String> all = new ArrayList<>(List.of("sluice.store=redis"));
        all.addAll(List.of(properties));
        int index = 0;
        for (Route route : Route.values()) {
            String definition = "spring.cloud.gateway.server.webflux.routes[" + index++ + "].";
            all.addAll(List.of(
                    definition + "id=" + route.id(),
                    definition + "uri=no://op",
                    definition + "predicates[0]=Path=/" + route.id(),
                    definition + "filters[0]=RateLimited=" + route.id()));
            for (String setting : route.settings.split(" ", -1)) {
                all.add("sluice.limits." + route.id() + "." + setting);
            }
        }
        List<String> arguments = all.stream().map(property -> "--" + property).toList();
        apps = Stream.generate(() -> App.launch("gateway", arguments)).limit(3).toList();
    }

    /** Waits until they serve, and has them load the classes that a request needs. */
    Gateways warm() {
        for (App app : apps) {
            app.awaitReady();
            for (Route route : Route.values()) {
                app.get("/" + route.id() + "?key=warm").statuses(110);
            }
        }
        return this;
    }

    /** How often each has logged this. */
    List<Long> logged(String text) {
        return apps.stream()
                .map(app ->
                        app.log().lines().filter(line -> line.contains(text)).count())
                .toList();
    }

    @Override
    public void close() {
        apps.forEach(App::close);
    }
}
