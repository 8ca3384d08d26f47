package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Routes requests to senders: none until the store connects, then one, or one per hash tag on a cluster.
 * The connecting thread publishes the list once, and any thread may read it.
 */
final class BatchSenders {
    /** Its policy is DENY so that the outage store never counts a probe or writes one back. */
    private static final Quota PROBE = new Quota(
                    "_probe", Algorithm.FIXED_WINDOW, new Rate(Rate.MAX_COUNT, Micros.SECOND))
            .with(new QuotaOptions(ZoneOffset.UTC, 0, 0, Quota.OnStoreFailure.DENY));

    private final BatchSender.Parts parts;
    private volatile List<BatchSender> all = List.of();
    private volatile @Nullable BatchScript script;

    BatchSenders(BatchSender.Parts parts) {
        this.parts = parts;
    }

    void open(BatchScript connected) {
        List<BatchSender> opened = IntStream.range(0, connected.isClustered() ? RedisKeys.TAG_COUNT : 1)
                .mapToObj(tag -> new BatchSender(connected, parts, probe(tag)))
                .toList();
        parts.status().requireAtStartUp(opened);
        script = connected;
        all = opened;
    }

    CompletableFuture<Verdict> submit(StoreRequest request) {
        if (all.isEmpty()) {
            return parts.outageStore().submit(request, true);
        }
        if (all.size() > 1 && request.charges().size() > 1) {
            Map<BatchSender, List<Charge>> bySlot = request.charges().stream()
                    .collect(Collectors.groupingBy(
                            charge -> of(charge.usageKey()), LinkedHashMap::new, Collectors.toList()));
            if (bySlot.size() > 1) {
                return new CrossSlotRequest(this::of, parts.outageStore(), parts.refusals(), request)
                        .submit(bySlot.values());
            }
        }
        return of(request.charges().get(0).usageKey()).submit(request, 0);
    }

    BatchSender of(UsageKey usageKey) {
        List<BatchSender> current = all;
        return current.get(current.size() == 1 ? 0 : RedisKeys.tag(usageKey));
    }

    void forEach(Consumer<BatchSender> action) {
        all.forEach(action);
    }

    boolean areOpen() {
        return !all.isEmpty();
    }

    boolean areAllUp() {
        return !all.isEmpty() && all.stream().allMatch(BatchSender::isUp);
    }

    boolean isAnyUp() {
        return all.stream().anyMatch(BatchSender::isUp);
    }

    void deleteAll() {
        requireNonNull(script).deleteAll();
    }

    private static Charge probe(int tag) {
        return Stream.iterate(0, i -> i + 1)
                .map(i -> new Charge(PROBE, String.valueOf(i), 1))
                .filter(charge -> RedisKeys.tag(charge.usageKey()) == tag)
                .findFirst()
                .orElseThrow();
    }
}
