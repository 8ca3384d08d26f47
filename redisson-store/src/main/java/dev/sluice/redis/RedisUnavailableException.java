package dev.sluice.redis;

import org.jspecify.annotations.Nullable;

/** Redis did not decide a request. It may still have charged it, once. */
final class RedisUnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    RedisUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }
}
