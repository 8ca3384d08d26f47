package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.SluiceProperties;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Applies changed properties, all or none. Reloads run under this object's lock. A failed reload sets {@code refusal},
 * which the endpoint reads without locking, and the next successful one clears it.
 */
public final class SettingsReloader {

    private static final Log log = LogFactory.getLog(SettingsReloader.class);

    /** These properties choose or size objects that are built once, at start-up. */
    private static final Map<String, Function<SluiceProperties, @Nullable Object>> NEEDS_RESTART = new TreeMap<>(Map.of(
            "sluice.store", SluiceProperties::store,
            "sluice.namespace", SluiceProperties::namespace,
            "sluice.redis", SluiceProperties::redis,
            "sluice.memory", SluiceProperties::memory,
            "sluice.waiting", SluiceProperties::waiting,
            "sluice.gateway", SluiceProperties::gateway));

    private final Planner planner;
    private final Supplier<Settings> reader;
    private final SluiceProperties atStartUp;
    private volatile @Nullable String refusal;

    public SettingsReloader(Planner planner, Supplier<Settings> reader) {
        this.planner = planner;
        this.reader = reader;
        this.atStartUp = planner.settings().properties();
    }

    public synchronized void reload() {
        SluiceProperties before = planner.settings().properties();
        try {
            planner.replaceSettings(reader.get());
        } catch (RuntimeException e) {
            String cause = causeOf(e);
            if (!cause.equals(refusal)) {
                log.error("The changed settings are refused, and the old ones stay in force. " + cause);
            }
            refusal = cause;
            return;
        }
        refusal = null;
        SluiceProperties now = planner.settings().properties();
        if (!now.equals(before)) {
            log.info("The changed settings are in force");
            planner.warnOfUnusedSettings();
            NEEDS_RESTART.forEach((name, value) -> {
                if (!Objects.equals(value.apply(now), value.apply(atStartUp))) {
                    log.warn("The change to " + name + " waits for a restart");
                }
            });
        }
    }

    /** Replans with the same settings, to restore the breakers that a refresh removed from Resilience4j's registry. */
    public synchronized void renewBreakers() {
        planner.replaceSettings(planner.settings());
    }

    /** Why the last reload was refused; null if it succeeded. */
    @Nullable
    String refusal() {
        return refusal;
    }

    /** The binder's exceptions name the property, and only their causes say what is wrong with it. */
    private static String causeOf(RuntimeException failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        return root == failure || root instanceof MisconfigurationException
                ? String.valueOf(root.getMessage())
                : failure.getMessage() + ": " + root.getMessage();
    }
}
