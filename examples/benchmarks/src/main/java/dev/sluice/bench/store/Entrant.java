package dev.sluice.bench.store;

import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Load.Call;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** One library in a race on Redis, with a client for each site and its calls for each workload. */
final class Entrant implements Contender {

    private final String name;
    private final BiFunction<String, Boolean, Limiter> connect;
    private final Map<Site, Limiter> limiters = new EnumMap<>(Site.class);
    private final IdentityHashMap<Workload, List<Call>> calls = new IdentityHashMap<>();

    /** @param connect takes a Redis's URL, and whether that is a node of a Cluster */
    Entrant(String name, BiFunction<String, Boolean, Limiter> connect) {
        this.name = name;
        this.connect = connect;
    }

    @Override
    public String name() {
        return name;
    }

    List<Call> calls(Workload workload, String url) {
        Limiter limiter = limiters.computeIfAbsent(workload.site(), site -> connect.apply(url, site == Site.CLUSTER));
        return calls.computeIfAbsent(workload, same -> prepare(limiter, workload));
    }

    private List<Call> prepare(Limiter limiter, Workload workload) {
        String limit = Integer.toHexString(name.hashCode()) + "-" + calls.size();
        Function<String, Call> create = workload.shape() == Workload.Shape.WITH_GLOBAL_LIMIT
                ? limiter.limitWithGlobal(limit, workload)
                : limiter.limit(limit, workload);
        Map<String, Call> byKey = new HashMap<>();
        List<Call> all = workload.keys().stream()
                .map(key -> byKey.computeIfAbsent(key, create))
                .map(call -> workload.callers().blocking() ? new Load.Blocking(call) : call)
                .toList();
        // A key's first call costs some limiters extra round trips.
        Load.onceEach(List.copyOf(byKey.values()), 64);
        return all;
    }

    @Override
    public void close() {
        limiters.values().forEach(Limiter::close);
    }
}
