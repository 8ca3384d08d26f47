package dev.sluice.autoconfigure;

import dev.sluice.internal.config.settings.SluiceProperties;
import dev.sluice.internal.store.Store;
import java.time.Clock;

/** Creates a store that instances share. The Redis module provides this bean. */
public interface SharedStoreFactory {

    Store create(SluiceProperties properties, Clock clock);
}
