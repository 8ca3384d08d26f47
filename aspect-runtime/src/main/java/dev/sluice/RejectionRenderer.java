package dev.sluice;

/**
 * Writes the body of a rejection. A bean of this type replaces the default, {@code application/problem+json}, on
 * controllers and routes alike; the status and headers stay. It may run on an event loop, so it must not block.
 */
@FunctionalInterface
public interface RejectionRenderer {

    Body render(CallRejectedException rejection);

    /** Text of a media type, sent as UTF-8. */
    record Body(String contentType, String text) {}
}
