package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.Optional;

/** A web stack's restrictions on which methods can be guarded. */
public interface MethodRestriction {

    /** Why the method cannot be guarded, and the fix; empty if it can. */
    Optional<String> violation(Method method, boolean handler);

    /** Whether the current request is unavailable to the method, and so to its expressions. */
    boolean hidesRequestsFrom(Method method);
}
