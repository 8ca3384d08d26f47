package dev.sluice.examples;

/** Everywhere a declaration must behave the same. The shop and the gateway serve the same paths for this. */
enum Target {
    CONTROLLER_IN_MEMORY,
    ROUTE_IN_MEMORY,
    CONTROLLER_ON_REDIS,
    ROUTE_ON_REDIS;

    Deployment deployment() {
        return switch (this) {
            case CONTROLLER_IN_MEMORY, ROUTE_IN_MEMORY -> Shared.inMemory();
            case CONTROLLER_ON_REDIS, ROUTE_ON_REDIS -> Shared.onRedis();
        };
    }

    App app() {
        return switch (this) {
            case CONTROLLER_IN_MEMORY, CONTROLLER_ON_REDIS -> deployment().shop();
            case ROUTE_IN_MEMORY, ROUTE_ON_REDIS -> deployment().gateway();
        };
    }
}
