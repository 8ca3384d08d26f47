package dev.sluice.internal.redis;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Detects two unnamed applications in one Redis, which would share a namespace. The first to claim it owns it.
 * Each heartbeat renews the claim, unless one is under way. A reply that names another owner sets the conflict for good.
 */
final class UnnamedApplicationCheck {

    private final @Nullable String application;
    private volatile CompletableFuture<?> latest = CompletableFuture.completedFuture(null);
    private volatile @Nullable String conflict;

    /** @param application the main class of an unnamed application; null for a named one, which claims nothing */
    UnnamedApplicationCheck(@Nullable String application) {
        this.application = application;
    }

    /** Makes or renews the claim. A failed claim is retried with the next heartbeat. */
    void claim(MaintenanceScripts scripts) {
        if (application != null && latest.isDone()) {
            latest = scripts.claim(application).thenAccept(this::checkOwner).exceptionally(failure -> null);
        }
    }

    /** Waits for any claim in flight, and throws if another application owns the namespace. */
    void verify() {
        latest.join();
        if (conflict != null) {
            throw new MisconfigurationException("The Redis store", conflict);
        }
    }

    private void checkOwner(String owner) {
        if (conflict == null && !owner.equals(application)) {
            conflict = "another application without a name, " + owner + ", keeps its quotas in this Redis, and "
                    + application + " would share them; set spring.application.name or sluice.namespace."
                    + " If it is the same application, sluice.namespace=application keeps its usage";
            // If Redis was unavailable at start-up, it is too late to fail, so log as well.
            LogFactory.getLog(RedisStore.class).error("The Redis store: " + conflict);
        }
    }
}
