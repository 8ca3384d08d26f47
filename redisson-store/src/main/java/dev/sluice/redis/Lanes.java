package dev.sluice.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import dev.sluice.store.Request;
import dev.sluice.store.Verdict;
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

/** A store's lanes: none until it is connected; then one, or on a cluster one for each hash tag. */
final class Lanes {
    /** The standby denies it, and so does not count it. */
    private static final Quota PROBE = new Quota(
                    "_probe", Algorithm.FIXED_WINDOW, new Rate(Rate.MAX_COUNT, Micros.SECOND))
            .with(new Quota.Extras(ZoneOffset.UTC, 0, 0, Quota.OnStoreFailure.DENY));

    private final Lane.Parts parts;
    private volatile List<Lane> all = List.of();
    private volatile @Nullable Script script;

    Lanes(Lane.Parts parts) {
        this.parts = parts;
    }

    void open(Script connected) {
        List<Lane> opened = IntStream.range(0, connected.isClustered() ? Keys.TAG_COUNT : 1)
                .mapToObj(tag -> new Lane(connected, parts, probe(tag)))
                .toList();
        parts.status().expect(opened);
        script = connected;
        all = opened;
    }

    CompletableFuture<Verdict> submit(Request request) {
        if (all.isEmpty()) {
            return parts.standby().submit(request, true);
        }
        if (all.size() > 1 && request.claims().size() > 1) {
            Map<Lane, List<Claim>> bySlot = request.claims().stream()
                    .collect(Collectors.groupingBy(
                            claim -> of(claim.account()), LinkedHashMap::new, Collectors.toList()));
            if (bySlot.size() > 1) {
                return new AcrossSlots(this::of, parts.standby(), parts.memory(), request).submit(bySlot.values());
            }
        }
        return of(request.claims().get(0).account()).submit(request, 0);
    }

    Lane of(Account account) {
        List<Lane> current = all;
        return current.get(current.size() == 1 ? 0 : Keys.tag(account));
    }

    void forEach(Consumer<Lane> action) {
        all.forEach(action);
    }

    boolean areOpen() {
        return !all.isEmpty();
    }

    boolean areAllUp() {
        return !all.isEmpty() && all.stream().allMatch(Lane::isUp);
    }

    boolean isAnyUp() {
        return all.stream().anyMatch(Lane::isUp);
    }

    void deleteAll() {
        requireNonNull(script).deleteAll();
    }

    private static Claim probe(int tag) {
        return Stream.iterate(0, i -> i + 1)
                .map(i -> new Claim(PROBE, String.valueOf(i), 1))
                .filter(claim -> Keys.tag(claim.account()) == tag)
                .findFirst()
                .orElseThrow();
    }
}
