package dev.sluice.autoconfigure;

import dev.sluice.settings.SluiceProperties;
import dev.sluice.store.Store;
import java.time.Clock;

/** Provided by a module whose store is shared between instances. */
public interface SharedStoreFactory {

    Store create(SluiceProperties properties, Clock clock);
}
