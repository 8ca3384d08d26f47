package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.Optional;

/** A web stack's say in which methods can be guarded. */
public interface MethodRestriction {

    /** Why the method cannot be guarded, and the fix; empty if it can. */
    Optional<String> objection(Method method, boolean handler);

    /** Whether the method is cut off from the requests that it serves. */
    boolean hidesRequestsFrom(Method method);
}
