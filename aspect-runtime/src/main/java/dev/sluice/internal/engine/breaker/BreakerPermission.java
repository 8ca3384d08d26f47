package dev.sluice.internal.engine.breaker;

import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.breaker.BreakerStateTracker.Phase;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A breaker's permission for one call. Its result counts only while the breaker is in the state that gave it. */
public final class BreakerPermission implements Breaker.Entry, Hold {

    private final Breaker breaker;
    private final Phase issuedIn;

    /** Null unless it is a probe, which hears of its result twice: when the call responds, and when it ends. */
    private final @Nullable AtomicBoolean recorded;

    BreakerPermission(Breaker breaker, Phase issuedIn) {
        this.breaker = breaker;
        this.issuedIn = issuedIn;
        this.recorded = issuedIn.state == State.HALF_OPEN ? new AtomicBoolean() : null;
    }

    /** A probe need not wait for the end of a stream. */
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
        // Tells the listeners if that opened or closed the breaker.
        breaker.phases.current();
    }
}
