package dev.sluice.internal.redis;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** All applications without a name get the same namespace, so the first to use it claims it. */
final class NamespaceOwnership {

    private final @Nullable String application;
    private volatile CompletableFuture<?> latest = CompletableFuture.completedFuture(null);
    private volatile @Nullable String conflict;

    /** @param application null if it has a name, and so claims nothing */
    NamespaceOwnership(@Nullable String application) {
        this.application = application;
    }

    /** Makes or renews the claim. One that fails is tried again with the next heartbeat. */
    void claim(MaintenanceScripts scripts) {
        if (application != null && latest.isDone()) {
            latest = scripts.claim(application).thenAccept(this::heard).exceptionally(away -> null);
        }
    }

    /** Waits for a claim that is on its way, and throws if another application was first. */
    void verify() {
        latest.join();
        if (conflict != null) {
            throw new MisconfigurationException("The Redis store", conflict);
        }
    }

    private void heard(String owner) {
        if (conflict == null && !owner.equals(application)) {
            conflict = "another application without a name, " + owner + ", keeps its quotas in this Redis, and "
                    + application + " would share them; set spring.application.name or sluice.namespace."
                    + " If it is the same application, sluice.namespace=application keeps its usage";
            // If Redis was away at start-up, this is all that can be done.
            LogFactory.getLog(RedisStore.class).error("The Redis store: " + conflict);
        }
    }
}
