package dev.sluice.aop;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Takes the calls of one kind of method through the pipeline: waits for admission, runs the call, settles. */
public interface Flow {

    boolean handles(Method method);

    @Nullable
    Object run(Invocation invocation) throws Throwable;
}
