package dev.sluice.internal.entry.http;

/** A page of another origin can read only the headers that a response exposes. */
public final class CorsHeaders {

    public static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
    public static final String EXPOSE_HEADERS = "Access-Control-Expose-Headers";

    /** Those that tell a client about its quota and its wait. */
    public static final String HEADERS =
            "Retry-After, RateLimit, RateLimit-Policy, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset";

    private CorsHeaders() {}
}
