package dev.sluice.internal.gateway;

import dev.sluice.ModuleArchitecture;
import org.junit.jupiter.api.Test;

class GatewayArchitectureTest extends ModuleArchitecture {

    @Test
    void theBridgeIsAnEntryPointAndKnowsNoParticularStore() {
        arrows(
                ".internal.gateway..",
                ".internal.store",
                ".internal.entry..",
                ".internal.config..",
                ".internal.engine",
                ".internal.engine.pipeline",
                ".internal.engine.breaker");
        confine("org.redisson..");
    }

    @Test
    void theRateLimiterAdapterNeedsNoPlan() {
        arrows(
                ".internal.gateway.ratelimiter",
                ".internal.gateway",
                ".internal.entry.reactor",
                ".internal.config.settings",
                ".internal.engine.pipeline",
                ".internal.store");
    }
}
