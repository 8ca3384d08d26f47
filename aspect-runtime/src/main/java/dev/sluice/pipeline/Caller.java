package dev.sluice.pipeline;

import dev.sluice.store.Quota;
import dev.sluice.store.Standing;
import org.jspecify.annotations.Nullable;

/** The request on whose behalf a call is made. */
public interface Caller {

    /** Outside any request. */
    Caller NOBODY = (fact, name) -> null;

    /** What expressions can ask of a request. */
    enum Fact {
        IP,
        USER,
        METHOD,
        PATH,
        /** The path with its empty and dot segments still in it. */
        PATH_AS_SENT,
        ROUTE,
        HEADER,
        QUERY,
        COOKIE,
        PATH_VAR
    }

    /** @param name which header, parameter, cookie or variable; empty for the other facts */
    @Nullable
    String get(Fact fact, String name);

    /**
     * Tells the request where it stands with a limit, and returns the label by which its client will know it.
     *
     * @param paid whether the limit is done with the request: it charged it, or its fallback answers it
     */
    default String report(Limit limit, Quota quota, Standing standing, boolean paid) {

        return limit.label();
    }

    /** Whether the request was already charged for the limit, and must not be again. */
    default boolean hasPaid(Limit limit) {
        return false;
    }

    /** The status that its response has so far. */
    default int status() {
        return 200;
    }
}
