package dev.sluice.internal.entry.http;

/** The CORS headers that let a script from another origin read the rate-limit headers. */
public final class CorsHeaders {

    public static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
    public static final String EXPOSE_HEADERS = "Access-Control-Expose-Headers";

    public static final String HEADERS =
            "Retry-After, RateLimit, RateLimit-Policy, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset";

    private CorsHeaders() {}
}
