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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one script call.
 *
 * <p>Identical acquisitions travel as one, for "up to n" calls. The script replies with the values it started from, and
 * the batch replays its requests on them, so each call gets the verdict it would have had alone.
 */
final class Batch {

    /** These bound the time for which one script call holds Redis. */
    private static final int MAX_CHARGES = 256;

    private static final int MAX_CALLS = 4096;

    /** The accounts' keys in Redis, in the order of their entries. */
    final List<Object> names = new ArrayList<>();

    final List<Group> groups = new ArrayList<>();
    private final Map<UsageKey, Entry> entries = new LinkedHashMap<>();
    final List<Quota> quotas = new ArrayList<>();

    private final RedisKeys keys;
    int charges;
    int calls;

    /** The earliest of its calls' {@link PendingRequest#since}. */
    long since = Long.MAX_VALUE;

    /** Known once it has been replayed. */
    long redisTime;

    Batch(RedisKeys keys) {
        this.keys = keys;
    }

    boolean isFull() {
        return charges >= MAX_CHARGES || calls >= MAX_CALLS;
    }

    boolean isLight() {
        return charges <= 8;
    }

    void add(PendingRequest call) {
        calls++;
        since = Math.min(since, call.since);
        StoreRequest request = call.asked;
        if (!groups.isEmpty() && groups.get(groups.size() - 1).join(call)) {
            return;
        }
        // Joining the account's latest group, and no earlier one, keeps a call behind a refund or reset before it.
        Entry first = entry(request.charges().get(0));
        Group latest = first.latest;
        if (latest != null && latest.join(call)) {
            return;
        }
        Entry[] own = new Entry[request.charges().size()];
        Group group = new Group(request, own, new ArrayList<>(2));
        for (int i = 0; i < own.length; i++) {
            Charge charge = request.charges().get(i);
            own[i] = i == 0 ? first : entry(charge);
            own[i].latest = group;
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
            names.add(keys.of(charge.usageKey()));
        }
        return entry;
    }

    /**
     * Works out every verdict from the script's reply, and each entry's usage afterwards.
     *
     * @return how many values the script found corrupt
     */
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

    Collection<Entry> entries() {
        return entries.values();
    }

    List<PendingRequest> calls() {
        return groups.stream().flatMap(group -> group.calls.stream()).toList();
    }

    static final class Entry {
        final int index;
        final Charge charge;

        @Nullable
        Group latest;

        @Nullable
        Usage usage;

        /** The slowest pace among the batch's claims on it. The script keeps a bucket's key long enough for that pace. */
        long slowestPace;

        /** Whether the next call like the last would be refused. */
        boolean exhausted;

        /** Whether it may have a part in a refusal soon. A peek's may, since a call's other limits can be in other slots. */
        boolean mayRefuse;

        /** By a caller. A reset that an outage delayed is announced when it is made. */
        boolean wasReset;

        Entry(int index, Charge charge) {
            this.index = index;
            this.charge = charge;
        }
    }

    @SuppressWarnings({"ArrayRecordComponent", "ReferenceEquality"}) // Groups are compared by identity alone.
    record Group(StoreRequest request, Entry[] entries, List<PendingRequest> calls) {

        /** Takes a call that is like its own, unless another group has come between. */
        boolean join(PendingRequest call) {
            for (Entry entry : entries) {
                if (entry.latest != this) {
                    return false;
                }
            }
            return request.kind().canBeRefused() && request.equals(call.asked) && calls.add(call);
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
                entries[i].wasReset |= request.kind() == StoreRequest.Kind.RESET && !calls.get(0).writesBack;
            }
            return request.kind() == StoreRequest.Kind.ACQUIRE ? allowed : 0;
        }
    }
}
