package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.redis.client.RedisErrors;
import dev.sluice.internal.store.SharedStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Tracks whether Redis is reachable, and logs once when an outage starts and once when it ends. An outage lasts from
 * the first sender's failure until every sender is up again. Start-up waits until each sender has been up once.
 * Shutdown, or a rejection at start-up, silences the log. This object's lock guards that state.
 */
public final class RedisStatus {

    static final String OUT_OF_STEP = "a reply was lost, and another came in its place";

    private static final Log log = LogFactory.getLog(RedisStore.class);

    /** The senders that cannot reach Redis, and this object while there is no connection at all. */
    private final Set<Object> down = new HashSet<>();

    private final Set<BatchSender> awaited = new HashSet<>();
    private final LongAdder corruptValues = new LongAdder();
    private final CompletableFuture<@Nullable Void> firstContact = new CompletableFuture<>();
    private boolean silent;
    private boolean rejected;
    private volatile String lastFailure = "";
    private final Map<String, Integer> failedTasks = new HashMap<>();

    volatile SharedStore.Watcher watcher = SharedStore.Watcher.NONE;

    /** Returns when every sender is up or the wait is over. Throws if the configuration can never work. */
    void awaitFirstContact(Duration maxWait) {
        try {
            firstContact.get(maxWait.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            // A failover would have been over by now.
            if (lastFailure.contains("READONLY")) {
                throw new MisconfigurationException(
                        "The Redis store",
                        "Redis is a read-only replica; give the master's address, or masterreplica.nodes");
            }
            firstContact.complete(null);
            markDown(this, new TimeoutException("no answer in " + maxWait.toSeconds() + " s"));
        } catch (ExecutionException e) {
            throw new MisconfigurationException(
                    "The Redis store", requireNonNull(e.getCause()).getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Fails start-up with a problem that no retry can fix. */
    void misconfigured(String problem) {
        firstContact.completeExceptionally(new IllegalStateException(problem));
    }

    synchronized void requireAtStartUp(List<BatchSender> senders) {
        awaited.addAll(senders);
    }

    synchronized void markDown(Object part, Throwable cause) {
        lastFailure = RedisErrors.summary(cause);
        RedisErrors.explain(cause).ifPresent(this::rejected);
        if (down.add(part) && down.size() == 1 && !silent) {
            log.warn("Redis is unavailable, so limits are decided without it until it returns: "
                    + RedisErrors.summary(cause));
        }
    }

    /** Fails start-up or, if that is over, logs once per outage. */
    private void rejected(String explanation) {
        String problem = "Redis rejects Sluice: " + explanation;
        if (firstContact.completeExceptionally(new IllegalStateException(problem))) {
            silent = true;
        } else if (!rejected && !silent) {
            log.error(problem);
        }
        rejected = true;
    }

    synchronized void markUp(BatchSender sender) {
        if (awaited.remove(sender) && awaited.isEmpty()) {
            firstContact.complete(null);
        }
        if (down.removeAll(List.of(sender, this)) && down.isEmpty() && !silent) {
            rejected = false;
            log.info("Redis is back, and decides limits again");
        }
    }

    /** Warns if a background task fails five times in a row while Redis is up, as under too narrow an ACL. */
    synchronized void backgroundTask(String name, @Nullable Throwable failure) {
        if (failure == null || !down.isEmpty()) {
            failedTasks.remove(name);
        } else if (failedTasks.merge(name, 1, Integer::sum) == 5 && !silent) {
            log.warn("Redis refuses " + name + ": " + RedisErrors.summary(failure));
        }
    }

    synchronized void shutDown() {
        silent = true;
    }

    long corruptValues() {
        return corruptValues.sum();
    }

    void foundCorrupt(long values) {
        corruptValues.add(values);
    }
}
