package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the calls of one kind of method through the pipeline: awaits admission, runs the call, settles the permit. */
public interface CallRunner {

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
