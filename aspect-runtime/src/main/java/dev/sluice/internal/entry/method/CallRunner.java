package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the calls of one kind of method through the pipeline: waits for admission, runs the call, settles. */
public interface CallRunner {

    /** The first of the flows that handles the method. */
    static CallRunner of(Method method, List<CallRunner> runners) {
        return runners.stream()
                .filter(runner -> runner.handles(method))
                .findFirst()
                .orElseThrow();
    }

    boolean handles(Method method);

    @Nullable
    Object run(MethodCall call) throws Throwable;
}
