package dev.sluice.internal.ops;

import dev.sluice.CallRejectedException;
import dev.sluice.SluiceListener;
import dev.sluice.internal.config.settings.TextParser;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Logs breaker transitions, and passes events to the application's listeners, whose exceptions fail no call. */
public final class ListenerDispatcher implements SluiceListener {

    private static final Log log = LogFactory.getLog(ListenerDispatcher.class);

    private final Set<Class<?>> faulty = ConcurrentHashMap.newKeySet();
    private volatile List<SluiceListener> listeners = List.of();

    /** Sets the listeners once, late in start-up, so that a listener may itself use a limiter or a guarded bean. */
    public void setListeners(List<SluiceListener> applications) {
        listeners = applications;
    }

    @Override
    public void onRefusal(CallRejectedException refusal, @Nullable String key) {
        if (!listeners.isEmpty()) {
            each(listener -> listener.onRefusal(refusal, key));
        }
    }

    @Override
    public void onThreshold(String name, String key, int percent) {
        each(listener -> listener.onThreshold(name, key, percent));
    }

    @Override
    public void onTransition(String breaker, State from, State to) {
        String message = "The breaker " + TextParser.oneLine(breaker) + " went from " + TextParser.dashed(from) + " to "
                + TextParser.dashed(to);
        if (to == State.OPEN || to == State.FORCED_OPEN) {
            log.warn(message);
        } else {
            log.info(message);
        }
        each(listener -> listener.onTransition(breaker, from, to));
    }

    private void each(Consumer<SluiceListener> event) {
        for (SluiceListener listener : listeners) {
            try {
                event.accept(listener);
            } catch (Throwable e) {
                if (faulty.add(listener.getClass())) {
                    log.error(listener.getClass().getName() + " failed. Its later failures are not logged.", e);
                }
            }
        }
    }
}
