package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.CapacityExceededException;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The resets, refunds and adjustments that wait for Redis to return, in order for each key. When full it rejects new
 * changes, since evicting an old one would lose it silently. The {@link OutageStore}'s lock guards it.
 */
final class OutageChanges {

    private static final int CHANGE_BYTES = 400;

    /** A request made at {@code at}, by Redis's clock. If {@code dated}, Redis applies it as of that time. */
    record Change(StoreRequest request, long at, boolean dated) {

        Charge charge() {
            return request.charges().get(0);
        }

        StoreRequest asOf(long now) {
            long age = dated ? request.age() + now - at : 0;
            return switch (request.kind()) {
                case ADJUST -> StoreRequest.adjust(charge(), age);
                case RESET -> StoreRequest.reset(charge(), age);
                default -> request;
            };
        }
    }

    private final Map<UsageKey, List<Change>> byUsageKey = new HashMap<>();
    private final long capacity;
    private int size;

    OutageChanges(MemoryBudget budget) {
        this.capacity = budget.bytes() / CHANGE_BYTES;
    }

    void add(Change change) {
        if (size >= capacity) {
            throw new CapacityExceededException(
                    change.charge().quota().name(), "Too many changes are waiting for Redis.");
        }
        putBack(change);
    }

    /** Adds a change even when full, since the request has already been reported as successful. */
    void putBack(Change change) {
        byUsageKey
                .computeIfAbsent(change.charge().usageKey(), usageKey -> new ArrayList<>(1))
                .add(change);
        size++;
    }

    List<Change> remove(UsageKey usageKey) {
        List<Change> changes = requireNonNullElse(byUsageKey.remove(usageKey), List.of());
        size -= changes.size();
        return changes;
    }

    /** The key's first waiting change if that is a reset, else null. A reset discards the changes before it. */
    @Nullable
    StoreRequest pendingReset(UsageKey usageKey) {
        List<Change> changes = byUsageKey.get(usageKey);
        return changes != null && changes.get(0).request.kind() == StoreRequest.Kind.RESET
                ? changes.get(0).request
                : null;
    }

    List<Charge> oneChargePerUsageKey() {
        return byUsageKey.values().stream()
                .map(changes -> changes.get(0).charge())
                .toList();
    }

    void clear() {
        byUsageKey.clear();
        size = 0;
    }
}
