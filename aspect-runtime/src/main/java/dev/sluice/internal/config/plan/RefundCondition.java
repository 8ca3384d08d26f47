package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.engine.Outcome;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Wraps a {@code refundIf} so that it never throws: the call has already run, and its result must not be lost. */
final class RefundCondition implements BiPredicate<Call, Outcome> {

    private static final Log log = LogFactory.getLog(RefundCondition.class);

    private final BiPredicate<Call, Outcome> expression;
    private final String use;
    private final AtomicBoolean logged = new AtomicBoolean();

    /** @param use names the limit and its entry point in the log */
    RefundCondition(BiPredicate<Call, Outcome> expression, String use) {
        this.expression = expression;
        this.use = use;
    }

    @Override
    public boolean test(Call call, Outcome outcome) {
        try {
            return expression.test(call, outcome);
        } catch (RuntimeException | LinkageError e) {
            if (!logged.getAndSet(true)) {
                log.error(
                        "The refundIf of " + use
                                + " failed, so the call stays charged. Its later failures are not logged.",
                        e);
            }
            return false;
        }
    }
}
