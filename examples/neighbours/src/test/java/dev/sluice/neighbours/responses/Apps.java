package dev.sluice.neighbours.responses;

import dev.sluice.Limiters;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Server;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** One application for each server, started at its first use. */
final class Apps implements AutoCloseable {

    private final Function<Server, App> starter;
    private final Map<Server, App> started = new HashMap<>();

    Apps(Function<Server, App> starter) {
        this.starter = starter;
    }

    /** With full quotas and closed breakers. */
    App on(Server server) {
        App app = started.computeIfAbsent(server, starter);
        app.bean(Limiters.class).resetAll();
        return app;
    }

    @Override
    public void close() {
        started.values().forEach(App::close);
    }
}
