package dev.sluice;

/**
 * Writes the HTTP response body for a rejected call. Declare a bean of this type to replace the default
 * {@code application/problem+json} body on controllers and routes. Sluice still sets the status and headers.
 */
@FunctionalInterface
public interface RejectionRenderer {

    /** Returns the response body for this rejection. It may run on an event loop, so it must not block. */
    Body render(CallRejectedException rejection);

    /** A response body: its media type, such as {@code "text/plain"}, and its text, which is sent as UTF-8. */
    record Body(String contentType, String text) {}
}
