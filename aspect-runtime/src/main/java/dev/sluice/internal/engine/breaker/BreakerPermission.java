package dev.sluice.internal.engine.breaker;

import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.breaker.BreakerStateTracker.Phase;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A breaker's permission for one call. The result is recorded only if the breaker has not changed state since. */
public final class BreakerPermission implements Breaker.Entry, Hold {

    private final Breaker breaker;
    private final Phase issuedIn;

    /** Null unless the call is a probe. A probe is settled at its response and at its end, and must count once. */
    private final @Nullable AtomicBoolean recorded;

    BreakerPermission(Breaker breaker, Phase issuedIn) {
        this.breaker = breaker;
        this.issuedIn = issuedIn;
        this.recorded = issuedIn.state == State.HALF_OPEN ? new AtomicBoolean() : null;
    }

    /** Counts a probe as a success at once, so that a long stream does not keep the breaker half-open. */
    @Override
    public void onResponse(long nanos) {
        if (recorded != null) {
            settle(null, Outcome.Kind.SUCCESS, null, nanos);
        }
    }

    @Override
    public void settle(@Nullable Outcome outcome, Outcome.Kind kind, @Nullable Throwable cause, long nanos) {
        if ((recorded != null && recorded.getAndSet(true)) || breaker.phases.current() != issuedIn) {
            return;
        }
        switch (kind) {
            case SUCCESS -> breaker.circuit.onSuccess(nanos);
            case FAILURE -> breaker.circuit.onError(nanos, cause);
            case IGNORED -> breaker.circuit.delegate.releasePermission();
        }
        // Notifies the listener if this result opened or closed the breaker.
        breaker.phases.current();
    }
}
