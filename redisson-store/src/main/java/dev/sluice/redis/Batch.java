package dev.sluice.redis;

import dev.sluice.algorithm.Judge;
import dev.sluice.algorithm.Usage;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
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
    private static final int MAX_CLAIMS = 256;

    private static final int MAX_CALLS = 4096;

    /** The accounts' keys in Redis, in the order of their entries. */
    final List<Object> names = new ArrayList<>();

    final List<Group> groups = new ArrayList<>();
    private final Map<Account, Entry> entries = new LinkedHashMap<>();
    final List<Quota> quotas = new ArrayList<>();

    private final Keys keys;
    int claims;
    int calls;

    Batch(Keys keys) {
        this.keys = keys;
    }

    boolean isFull() {
        return claims >= MAX_CLAIMS || calls >= MAX_CALLS;
    }

    boolean isLight() {
        return claims <= 8;
    }

    void add(Pending call) {
        calls++;
        Request request = call.request;
        if (!groups.isEmpty() && groups.get(groups.size() - 1).join(call)) {
            return;
        }
        // Joining the account's latest group, and no earlier one, keeps a call behind a refund or reset before it.
        Entry first = entry(request.claims().get(0));
        Group latest = first.latest;
        if (latest != null && latest.join(call)) {
            return;
        }
        Entry[] own = new Entry[request.claims().size()];
        Group group = new Group(request, own, new ArrayList<>(2));
        for (int i = 0; i < own.length; i++) {
            Claim claim = request.claims().get(i);
            own[i] = i == 0 ? first : entry(claim);
            own[i].latest = group;
            if (!quotas.contains(claim.quota())) {
                quotas.add(claim.quota());
            }
        }
        group.calls.add(call);
        groups.add(group);
        claims += own.length;
    }

    private Entry entry(Claim claim) {
        Entry entry = entries.get(claim.account());
        if (entry == null) {
            entry = new Entry(entries.size(), claim);
            entries.put(claim.account(), entry);
            names.add(keys.of(claim.account()));
        }
        return entry;
    }

    /**
     * Works out every verdict from the script's reply, and tells the memory what it saw.
     *
     * @return how many values the script found corrupt
     */
    long replay(List<byte[]> reply, RefusalMemory memory, long sentAt) {
        DoubleBuffer summary = Values.numbers(reply.get(entries.size()));
        long now = (long) summary.position(1).get();
        long granted = (long) summary.get();
        for (Entry entry : entries.values()) {
            byte[] value = reply.get(entry.index);
            entry.usage = value == null ? null : Values.read(entry.claim.quota(), value);
        }
        for (Group group : groups) {
            granted -= group.replay(now);
        }
        if (granted != 0) {
            throw new IllegalStateException("The script and its replay differ by " + granted + " calls");
        }
        for (Entry entry : entries.values()) {
            if (entry.exhausted) {
                memory.remember(entry.claim.account(), entry.usage, now, sentAt);
            } else {
                memory.forget(entry.claim.account());
            }
        }
        return (long) summary.get();
    }

    /** Gives the calls their replayed verdicts. */
    void complete() {
        for (Group group : groups) {
            for (Pending call : group.calls) {
                call.complete(call.replayed);
            }
        }
    }

    List<Pending> calls() {
        return groups.stream().flatMap(group -> group.calls.stream()).toList();
    }

    static final class Entry {
        final int index;
        final Claim claim;

        @Nullable
        Group latest;

        @Nullable
        Usage usage;

        /** Whether the next call like the last would be refused. */
        boolean exhausted;

        Entry(int index, Claim claim) {
            this.index = index;
            this.claim = claim;
        }
    }

    static final class Group {
        final Request request;
        final Entry[] entries;
        final List<Pending> calls;

        Group(Request request, Entry[] entries, List<Pending> calls) {
            this.request = request;
            this.entries = entries;
            this.calls = calls;
        }

        /** Takes a call that is like its own, unless another group has come between. */
        boolean join(Pending call) {
            for (Entry entry : entries) {
                if (entry.latest != this) {
                    return false;
                }
            }
            return request.kind() == Request.Kind.ACQUIRE && request.equals(call.request) && calls.add(call);
        }

        /** Finds each call's verdict, and returns how many acquisitions were granted. */
        int replay(long now) {
            @Nullable Usage[] usages = new Usage[entries.length];
            for (int i = 0; i < usages.length; i++) {
                usages[i] = entries[i].usage;
            }
            int allowed = 0;
            List<Standing> last = List.of();
            for (Pending call : calls) {
                Verdict verdict = Judge.apply(request, usages, now);
                call.replayed = verdict;
                last = verdict.standings();
                allowed += verdict.allowed() ? 1 : 0;
            }
            boolean exhausted = allowed < calls.size();

            for (int i = 0; i < last.size(); i++) {
                exhausted |= last.get(i).remaining() == 0;
            }
            for (int i = 0; i < usages.length; i++) {
                entries[i].usage = usages[i];
                entries[i].exhausted = exhausted;
            }
            return request.kind() == Request.Kind.ACQUIRE ? allowed : 0;
        }
    }
}
