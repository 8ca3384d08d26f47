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

/** Puts changed properties in force, all or none. */
public final class SettingsReloader {

    private static final Log log = LogFactory.getLog(SettingsReloader.class);

    /** These choose or size what is built once. */
    private static final Map<String, Function<SluiceProperties, @Nullable Object>> FIXED = new TreeMap<>(Map.of(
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

    /** @param reader reads and checks the environment as it is now */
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
            planner.warnOfIdleSettings();
            FIXED.forEach((name, value) -> {
                if (!Objects.equals(value.apply(now), value.apply(atStartUp))) {
                    log.warn("The change to " + name + " waits for a restart");
                }
            });
        }
    }

    /** Puts the breakers of the settings in force into a registry that has lost them. */
    public synchronized void renewBreakers() {
        planner.replaceSettings(planner.settings());
    }

    /** Why the environment's settings are not the ones in force; null if they are. */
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
