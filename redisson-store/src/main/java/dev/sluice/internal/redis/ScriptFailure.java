package dev.sluice.internal.redis;

import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.redis.client.RedisErrors;
import java.util.regex.Pattern;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.RedisNodeNotFoundException;
import org.redisson.client.WriteRedisConnectionException;

/** What a failed script call says about Redis. */
enum ScriptFailure {
    /** Redis is full or a replica: it changed nothing, and can still be read. */
    CANNOT_WRITE,
    NOT_RUN,
    MAY_HAVE_RUN;

    private static final Pattern NO_WRITES =
            Pattern.compile("\\b(not allowed when used memory|READONLY|MISCONF|NOREPLICAS)\\b");
    private static final Pattern NOT_SERVING =
            Pattern.compile("\\b(LOADING|BUSY|CLUSTERDOWN|TRYAGAIN|MASTERDOWN|NOAUTH)\\b");

    static ScriptFailure of(Throwable failure) {
        String message = RedisErrors.summary(failure);
        if (NO_WRITES.matcher(message).find()) {
            return CANNOT_WRITE;
        }
        Throwable cause = Throwables.futureCause(failure);
        boolean unconnected = cause instanceof RedisConnectionException
                || cause instanceof WriteRedisConnectionException
                || cause instanceof RedisNodeNotFoundException;
        return unconnected || NOT_SERVING.matcher(message).find() ? NOT_RUN : MAY_HAVE_RUN;
    }
}
