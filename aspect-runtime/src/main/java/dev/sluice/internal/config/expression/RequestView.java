package dev.sluice.internal.config.expression;

import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** A read-only view of the request that a call serves. */
public interface RequestView {

    /** For a call made outside any request. */
    RequestView NONE = (part, name) -> null;

    enum Part {
        IP,
        /** The client's whole address, whereas {@link #IP} may be an IPv6 prefix. */
        ADDRESS,
        USER,
        METHOD,
        PATH,
        /** The path with its empty and dot segments still in it. */
        PATH_AS_SENT,
        /** The path before any decoding. */
        RAW_PATH,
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

    /** Null for an anonymous request. */
    default @Nullable Principal principal() {
        return null;
    }

    /** The status of the response so far. */
    default int status() {
        return 200;
    }

    /** Whether the limit with this id has charged the request already. */
    default boolean hasPaid(String limit) {
        return false;
    }

    /** Whether that was by the limit's {@code paths}. */
    default boolean hasPaidByPath(String limit) {
        return false;
    }

    /** Null except on a gateway route whose expressions read them. */
    default @Nullable Tokens tokens() {
        return null;
    }

    /** A view that stays valid after the request has ended. */
    default RequestView retained() {
        return this;
    }

    /** A snapshot returns the original request if this thread is still serving it. */
    default RequestView liveIfPossible() {
        return this;
    }
}
