package dev.sluice.internal.redis;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;

/** Notices when Redis evicts keys, which resets quotas and lifts blocks. Its own lock guards all its state. */
final class EvictionMonitor {

    /** How long after the last eviction Redis is still reported as evicting. */
    private static final Duration REPORT_FOR = Duration.ofMinutes(5);

    /** About a third of the tags, and coprime with their number: a few checks reach every master of a small cluster. */
    private static final int STRIDE = 11;

    private final Clock clock;
    private final Map<String, Long> countsByServer = new HashMap<>();
    private int tag;
    private boolean denied;
    private long evicted;
    private Instant evictingUntil = Instant.MIN;

    EvictionMonitor(Clock clock) {
        this.clock = clock;
    }

    /** Polls one master. Stops for good once INFO is denied, so as not to fill Redis's ACL log. */
    synchronized void check(MaintenanceScripts scripts) {
        if (!denied) {
            tag = (tag + STRIDE) % RedisKeys.TAG_COUNT;
            var unused = scripts.evictions(tag).thenAccept(this::onReply);
        }
    }

    synchronized Map<String, Object> details() {
        return denied || countsByServer.isEmpty() ? Map.of() : Map.of("evicting", isEvicting(), "evictedKeys", evicted);
    }

    private synchronized void onReply(List<String> reply) {
        if (reply.isEmpty()) {
            if (!denied) {
                LogFactory.getLog(RedisStore.class)
                        .info("Redis does not let Sluice call INFO, so evictions of keys will go unnoticed");
            }
            denied = true;
            return;
        }
        long count = Long.parseLong(reply.get(1));
        Long before = countsByServer.put(reply.get(0), count);
        if (before != null && count > before) {
            if (!isEvicting()) {
                LogFactory.getLog(RedisStore.class)
                        .warn("Redis is evicting keys, which resets quotas and lifts blocks."
                                + " Give it more memory, and set its maxmemory-policy to noeviction");
            }
            evicted += count - before;
            evictingUntil = clock.instant().plus(REPORT_FOR);
        }
    }

    private boolean isEvicting() {
        return clock.instant().isBefore(evictingUntil);
    }
}
