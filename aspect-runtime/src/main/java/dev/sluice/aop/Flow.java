package dev.sluice.aop;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the calls of one kind of method through the pipeline: waits for admission, runs the call, settles. */
public interface Flow {

    /** The first of the flows that handles the method. */
    static Flow of(Method method, List<Flow> flows) {
        return flows.stream().filter(flow -> flow.handles(method)).findFirst().orElseThrow();
    }

    boolean handles(Method method);

    @Nullable
    Object run(MethodCall call) throws Throwable;
}
