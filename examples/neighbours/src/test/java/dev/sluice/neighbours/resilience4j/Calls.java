package dev.sluice.neighbours.resilience4j;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sluice.CircuitOpenException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import java.util.concurrent.Callable;

/** A protected method, which returns what it is given, or throws it if it is an exception. */
interface Calls {

    /** The count of a breaker that did not open. */
    int NEVER = 120;

    Object call(Object outcome) throws Exception;

    static Object answer(Object outcome) throws Exception {
        if (outcome instanceof Exception exception) {
            throw exception;
        }
        return outcome;
    }

    /** How many calls with this outcome pass before the breaker refuses one. */
    static int untilOpen(Calls method, Object outcome) {
        return untilOpen(() -> method.call(outcome));
    }

    static int untilOpen(Callable<?> call) {
        for (int passed = 0; passed < NEVER; passed++) {
            Throwable thrown = catchThrowable(call::call);
            if (thrown instanceof CircuitOpenException || thrown instanceof CallNotPermittedException) {
                return passed;
            }
        }
        return NEVER;
    }

    static CircuitOpenException refusal(Calls method) {
        return (CircuitOpenException) catchThrowable(() -> method.call("ok"));
    }
}
