package dev.sluice.bench.store;

import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Load.Call;
import java.util.function.Function;

/** A rate limiter on Redis, set up for its best speed. */
interface Limiter extends Contender {

    /** Sets up a new limit. The result prepares each key's call, which happens before the clock starts. */
    Function<String, Call> limit(String name, Workload workload);
}
