package dev.sluice.internal.entry.context;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.http.SecurityContexts;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.Map;
import org.slf4j.MDC;
import org.springframework.util.ClassUtils;

/** Captures a {@link ThreadContext}. Values that the call lacked are cleared, as they could be another request's. */
final class ThreadContextCapture {

    private static final ContextSnapshotFactory REGISTERED =
            ContextSnapshotFactory.builder().clearMissing(true).build();

    /** Kept out of the global registry, where these accessors would change what the application itself propagates. */
    private static final ContextSnapshotFactory OWN = ContextSnapshotFactory.builder()
            .clearMissing(true)
            .contextRegistry(SecurityContexts.addTo(new ContextRegistry()
                    .<Map<String, String>>registerThreadLocalAccessor(
                            "mdc", MDC::getCopyOfContextMap, MDC::setContextMap, MDC::clear)))
            .build();

    private static final boolean SLEUTH = ClassUtils.isPresent(
            "org.springframework.cloud.sleuth.brave.bridge.BraveTracer", ThreadContextCapture.class.getClassLoader());

    private ThreadContextCapture() {}

    static ThreadContext capture(RequestView request) {
        ContextSnapshot own = OWN.captureAll();
        ContextSnapshot registered = REGISTERED.captureAll();
        ThreadContext sleuth = SLEUTH ? SleuthTrace.capture() : ThreadContext.NONE;
        RequestView copy = RequestViewHolder.copyOf(request);
        // Restore the trace after the MDC, since restoring the trace also writes to the MDC.
        return task -> own.wrap(registered.wrap(() -> sleuth.run(() -> RequestViewHolder.runFor(copy, task))))
                .run();
    }
}
