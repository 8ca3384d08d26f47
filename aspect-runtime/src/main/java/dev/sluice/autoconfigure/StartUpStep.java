package dev.sluice.autoconfigure;

import org.springframework.context.SmartLifecycle;

/** Runs once all beans and routes are declared, and before any server takes a call. */
public final class StartUpStep implements SmartLifecycle {

    private final int position;
    private final Runnable step;
    private volatile boolean done;

    /** @param position among such steps, from 0 */
    public StartUpStep(int position, Runnable step) {
        this.position = position;
        this.step = step;
    }

    @Override
    public void start() {
        step.run();
        done = true;
    }

    /** It stays done, so that a context that is started again does not repeat it. */
    @Override
    public void stop() {}

    @Override
    public boolean isRunning() {
        return done;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + position;
    }
}
