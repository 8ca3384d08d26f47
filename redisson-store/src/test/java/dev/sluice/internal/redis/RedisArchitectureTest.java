package dev.sluice.internal.redis;

import dev.sluice.ModuleArchitecture;
import org.junit.jupiter.api.Test;

class RedisArchitectureTest extends ModuleArchitecture {

    @Test
    void theStoreKnowsNothingOfThePipelineOrOfCalls() {
        arrows(".internal.redis..", ".internal.store..", ".internal.engine", ".internal.config.settings");
    }

    @Test
    void theClientKnowsNothingOfLimits() {
        arrows(".internal.redis.client", ".internal.config.settings");
    }

    @Test
    void onlyTheClientReadsSpringsRedisSettings() {
        confine("org.springframework.data..", ".internal.redis.client");
        confine("org.springframework.boot..", ".internal.redis.client");
    }
}
