package dev.sluice.internal.config.settings;

import org.jspecify.annotations.Nullable;

/** Something declared cannot take effect. The message names the place, the cause and the fix. */
public final class MisconfigurationException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public MisconfigurationException(String place, @Nullable String problem) {
        this(place + ": " + problem);
    }

    MisconfigurationException(String message) {
        super(message);
    }
}
