package dev.sluice.internal.config.settings;

import org.jspecify.annotations.Nullable;

/** A setting or annotation cannot take effect. The message says where it is, what is wrong and how to fix it. */
public final class MisconfigurationException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    public MisconfigurationException(String location, @Nullable String problem) {
        this(location + ": " + problem);
    }

    MisconfigurationException(String message) {
        super(message);
    }
}
