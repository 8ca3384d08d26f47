package dev.sluice.internal.config.expression;

import org.jspecify.annotations.Nullable;

/** A read-only view of the request that a call serves. */
public interface RequestView {

    /** For a call made outside any request. */
    RequestView NONE = (part, name) -> null;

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
        PATH_VAR,
        RESPONSE_HEADER
    }

    /** @param name which header, query parameter, cookie or path variable; empty for the other parts */
    @Nullable
    String get(Part part, String name);

    /** The status of the response so far. */
    default int status() {
        return 200;
    }

    /** Whether the limit with this id has charged the request already. */
    default boolean hasPaid(String limit) {
        return false;
    }

    /** Null except on a gateway route whose expressions read them. */
    default @Nullable Tokens tokens() {
        return null;
    }
}
