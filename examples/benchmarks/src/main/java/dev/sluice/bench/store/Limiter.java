package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Call;
import java.util.function.Function;

/** A rate limiter on one Redis, set up for its best speed. */
interface Limiter extends AutoCloseable {

    /** Sets up a new limit. The result prepares each key's call, which happens before the clock starts. */
    Function<String, Call> limit(String name, Workload workload);

    /** Like {@link #limit}, for calls that also pass a global limit. It checks both at once, and undoes neither. */
    default Function<String, Call> limitWithGlobal(String name, Workload workload) {
        Call global = limit(name + "-global", workload).apply("all");
        return limit(name, workload)
                .andThen(own -> () -> own.ask()
                        .thenCombine(global.ask(), (one, other) -> own.isAdmitted(one) && global.isAdmitted(other)));
    }

    @Override
    void close();
}
