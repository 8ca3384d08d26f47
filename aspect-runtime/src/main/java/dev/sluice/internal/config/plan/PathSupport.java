package dev.sluice.internal.config.plan;

/** How this application can apply rules by path. A web stack declares one as a bean. */
public enum PathSupport {
    /** There are no requests, as in a worker or a test that shares a web application's properties. */
    NONE,
    /** A servlet application that started without {@code paths}, and so has no filter after Spring Security's. */
    SERVLET_BEFORE_SECURITY,
    SERVLET,
    REACTIVE
}
