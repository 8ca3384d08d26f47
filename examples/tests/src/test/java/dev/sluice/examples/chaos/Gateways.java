package dev.sluice.examples.chaos;

import dev.sluice.examples.App;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three gateway processes on one Redis. Their routes answer by themselves, so an answer's time is Sluice's. */
final class Gateways implements AutoCloseable {

    static final int PER_SECOND = 100;
    static final int PER_DAY = 300;
    static final int HOT_QUOTA = 10_000;

    /** The routes. Each has a limit of its own name. */
    enum Route {
        LOCAL("rate=" + PER_SECOND + "/s"),
        ALLOW("rate=" + PER_SECOND + "/s", "on-store-failure=allow"),
        /** Gets a new key on each call, and answers 503 whenever Redis did not decide. */
        WITNESS("rate=10/1m", "key=query['key']", "on-store-failure=deny"),
        DAILY("rate=" + PER_DAY + "/day", "key=query['key']"),
        HOT_WINDOW("rate=" + HOT_QUOTA + "/30d", "key=query['key']"),
        HOT_BUCKET("rate=" + HOT_QUOTA + "/3650d", "algo=token-bucket", "key=query['key']"),
        /** Has many limits, so that Redis gets thousands of keys a second from less HTTP than keeps two cores busy. */
        MANY_KEYS("rate=10/1m", "key=query['key']");

        static final List<Route> USUAL = List.of(LOCAL, ALLOW, WITNESS);

        private final String settings;

        Route(String... settings) {
            this.settings = String.join(" ", settings);
        }

        String id() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        private List<String> limits() {
            return IntStream.range(0, this == MANY_KEYS ? 32 : 1)
                    .mapToObj(i -> i == 0 ? id() : id() + i)
                    .toList();
        }
    }

    final List<App> apps;
    private final List<Route> routes;

    Gateways(String... properties) {
        this(List.of(), properties);
    }

    /** Launches them, with these routes besides the usual ones, and does not wait. */
    Gateways(List<Route> more, String... properties) {
        routes = Stream.concat(Route.USUAL.stream(), more.stream()).toList();
        List<String> all = new ArrayList<>(List.of("sluice.store=redis"));
        all.addAll(List.of(properties));
        int index = 0;
        for (Route route : routes) {
            String definition = "spring.cloud.gateway.server.webflux.routes[" + index++ + "].";
            all.addAll(List.of(
                    definition + "id=" + route.id(),
                    definition + "uri=no://op",
                    definition + "predicates[0]=Path=/" + route.id()));
            int filter = 0;
            for (String limit : route.limits()) {
                all.add(definition + "filters[" + filter++ + "]=RateLimited=" + limit);
                for (String setting : route.settings.split(" ", -1)) {
                    all.add("sluice.limits." + limit + "." + setting);
                }
            }
        }
        List<String> arguments = all.stream().map(property -> "--" + property).toList();
        apps = Stream.generate(() -> App.launch("gateway", arguments)).limit(3).toList();
    }

    /** Waits until they serve, and has them load the classes that a request needs. */
    Gateways warm() {
        for (App app : apps) {
            app.awaitReady();
            for (Route route : routes) {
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

    /** What each shows for a meter without tags, by its name in Prometheus. */
    List<Double> meter(String name) {
        return apps.stream()
                .flatMap(app -> app.get("/actuator/prometheus").send().body().lines())
                .filter(line -> line.startsWith(name + " "))
                .map(line -> Double.valueOf(line.substring(name.length())))
                .toList();
    }

    @Override
    public void close() {
        apps.forEach(App::close);
    }
}
