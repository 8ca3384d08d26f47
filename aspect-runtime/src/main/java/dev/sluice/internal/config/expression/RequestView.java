package dev.sluice.internal.config.expression;

import org.jspecify.annotations.Nullable;

/** The request on whose behalf a call is made. */
public interface RequestView {

    /** Outside any request. */
    RequestView NONE = (part, name) -> null;

    /** What expressions can ask of a request. */
    enum Part {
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
    String get(Part part, String name);

    /** The status that its response has so far. */
    default int status() {
        return 200;
    }
}
