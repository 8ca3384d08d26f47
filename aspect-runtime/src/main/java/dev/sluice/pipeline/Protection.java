package dev.sluice.pipeline;

import dev.sluice.breaker.Breaker;
import org.jspecify.annotations.Nullable;

/** One use of a breaker. */
public record Protection(Breaker breaker, @Nullable String fallback) {

    /** What an outcome says about the health of what was called. */
    Breaker.Result judge(Outcome outcome) {
        if (outcome.refused()) {
            return Breaker.Result.IGNORED;
        }
        return outcome.status() >= 500 ? Breaker.Result.FAILURE : Breaker.Result.SUCCESS;
    }
}
