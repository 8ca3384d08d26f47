package dev.sluice.autoconfigure;

import dev.sluice.internal.config.settings.SluiceProperties;
import dev.sluice.internal.store.Store;
import java.time.Clock;

/** Provided by a module whose store is shared between instances. */
public interface SharedStoreFactory {

    Store create(SluiceProperties properties, Clock clock);
}
