package dev.sluice.internal.redis;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one script call. Identical acquisitions, or peeks, are sent once with a count, as a {@link Group}.
 * The script replies with the values that it started from, and the batch replays its requests on those values, so each
 * call gets the verdict that it would have had alone. The sender's lock guards a batch while it is queued; after that
 * only the thread that sends it, or handles its reply, changes it.
 */
final class Batch {

    /** The two maximums bound how long one script call blocks Redis. */
    private static final int MAX_CHARGES = 256;

    private static final int MAX_CALLS = 4096;

    final List<Object> redisKeys = new ArrayList<>();
    final List<Group> groups = new ArrayList<>();
    private final Map<UsageKey, Entry> entries = new LinkedHashMap<>();
    final List<Quota> quotas = new ArrayList<>();

    private final RedisKeys keys;
    int charges;
    int calls;
    private boolean followsAll;
    long earliestTick = Long.MAX_VALUE;

    /** Set by {@link #replay}. */
    long redisTime;

    Batch(RedisKeys keys) {
        this.keys = keys;
    }

    boolean isFull() {
        return charges >= MAX_CHARGES || calls >= MAX_CALLS;
    }

    boolean mustFollow(Batch earlier) {
        return followsAll || !Collections.disjoint(entries.keySet(), earlier.entries.keySet());
    }

    void add(PendingRequest call) {
        followsAll |= call.followsAll;
        calls++;
        earliestTick = Math.min(earliestTick, call.startTick);
        StoreRequest request = call.redisRequest;
        if (!groups.isEmpty() && groups.get(groups.size() - 1).tryJoin(call)) {
            return;
        }
        // Join only the key's latest group, so that a call never overtakes an earlier refund or reset.
        Entry first = entry(request.charges().get(0));
        Group latest = first.latestGroup;
        if (latest != null && latest.tryJoin(call)) {
            return;
        }
        Entry[] own = new Entry[request.charges().size()];
        Group group = new Group(request, own, new ArrayList<>(2));
        for (int i = 0; i < own.length; i++) {
            Charge charge = request.charges().get(i);
            own[i] = i == 0 ? first : entry(charge);
            own[i].latestGroup = group;
            own[i].slowestPace = Math.max(own[i].slowestPace, charge.quota().pace());
            if (!quotas.contains(charge.quota())) {
                quotas.add(charge.quota());
            }
        }
        group.calls.add(call);
        groups.add(group);
        charges += own.length;
    }

    private Entry entry(Charge charge) {
        Entry entry = entries.get(charge.usageKey());
        if (entry == null) {
            entry = new Entry(entries.size(), charge);
            entries.put(charge.usageKey(), entry);
            redisKeys.add(keys.of(charge.usageKey()));
        }
        return entry;
    }

    /** Works out each verdict and each key's new usage from the reply. Returns the number of corrupt values. */
    long replay(List<byte[]> reply) {
        DoubleBuffer summary = UsageDecoder.numbers(reply.get(entries.size()));
        redisTime = (long) summary.position(1).get();
        long granted = (long) summary.get();
        for (Entry entry : entries.values()) {
            byte[] value = reply.get(entry.index);
            entry.usage = value == null ? null : UsageDecoder.read(entry.charge.quota(), value);
        }
        for (Group group : groups) {
            granted -= group.replay(redisTime);
        }
        if (granted != 0) {
            throw new IllegalStateException("The script and its replay differ by " + granted + " calls");
        }
        return (long) summary.get();
    }

    /** Whether the batch has this key, and left nothing in use there. */
    boolean showsIdle(UsageKey usageKey) {
        Entry entry = entries.get(usageKey);
        return entry != null && entry.usedAt(redisTime) == 0;
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    List<PendingRequest> calls() {
        return groups.stream().flatMap(group -> group.calls.stream()).toList();
    }

    /** One usage key of the batch. Its index is its position in the script's KEYS and in the reply. */
    static final class Entry {
        final int index;
        final Charge charge;

        @Nullable
        Group latestGroup;

        @Nullable
        Usage usage;

        /** The slowest pace among the charges on this key. The script keeps a bucket long enough to drain at it. */
        long slowestPace;

        /** Whether the last request on this key was refused, or used up one of its limits. */
        boolean exhausted;

        /** Whether the refusal cache should keep the usage. True after a peek too: another slot may refuse. */
        boolean mayRefuse;

        /** False for the write-back of a reset, which was already broadcast during the outage. */
        boolean wasReset;

        Entry(int index, Charge charge) {
            this.index = index;
            this.charge = charge;
        }

        long usedAt(long time) {
            return usage == null ? 0 : usage.advance(charge.quota(), time).used();
        }
    }

    @SuppressWarnings({"ArrayRecordComponent", "ReferenceEquality"}) // Groups are compared by identity alone.
    record Group(StoreRequest request, Entry[] entries, List<PendingRequest> calls) {

        /** Adds an identical acquisition or peek, unless a later group uses one of this group's keys. */
        boolean tryJoin(PendingRequest call) {
            for (Entry entry : entries) {
                if (entry.latestGroup != this) {
                    return false;
                }
            }
            return request.kind().decidesACall() && request.equals(call.redisRequest) && calls.add(call);
        }

        /** Finds each call's verdict, and returns how many acquisitions were granted. */
        int replay(long now) {
            @Nullable Usage[] usages = new Usage[entries.length];
            for (int i = 0; i < usages.length; i++) {
                usages[i] = entries[i].usage;
            }
            int allowed = 0;
            List<Balance> last = List.of();
            for (PendingRequest call : calls) {
                Verdict verdict = RequestEvaluator.apply(request, usages, now);
                call.replayed = verdict;
                last = verdict.balances();
                allowed += verdict.allowed() ? 1 : 0;
            }
            boolean exhausted = allowed < calls.size();

            for (int i = 0; i < last.size(); i++) {
                exhausted |= last.get(i).remaining() == 0;
            }
            for (int i = 0; i < usages.length; i++) {
                entries[i].usage = usages[i];
                entries[i].exhausted = exhausted;
                entries[i].mayRefuse = exhausted || request.kind() == StoreRequest.Kind.PEEK;
                entries[i].wasReset |=
                        request.kind() == StoreRequest.Kind.RESET && allowed > 0 && !calls.get(0).writesBack;
            }
            return request.kind() == StoreRequest.Kind.ACQUIRE || request.kind() == StoreRequest.Kind.LEASE
                    ? allowed
                    : 0;
        }
    }
}
