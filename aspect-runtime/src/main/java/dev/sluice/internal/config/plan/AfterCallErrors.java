package dev.sluice.internal.config.plan;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Keeps an expression that runs after the call from throwing, since the call's result must not be lost. */
final class AfterCallErrors {

    private static final Log log = LogFactory.getLog(AfterCallErrors.class);

    private final String expression;
    private final AtomicBoolean logged = new AtomicBoolean();

    /** @param expression names the attribute, its limit and its entry point in the log */
    AfterCallErrors(String expression) {
        this.expression = expression;
    }

    <T> T orElse(Supplier<T> evaluation, T otherwise) {
        try {
            return evaluation.get();
        } catch (RuntimeException | LinkageError e) {
            if (!logged.getAndSet(true)) {
                log.error(
                        "The " + expression + " failed, so the call stays charged. Its later failures are not logged.",
                        e);
            }
            return otherwise;
        }
    }
}
