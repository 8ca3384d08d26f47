package dev.sluice.autoconfigure;

import org.springframework.context.SmartLifecycle;

/** Runs a task once, after all beans and routes are declared and before the server accepts requests. */
public final class StartUpStep implements SmartLifecycle {

    private final int position;
    private final Runnable step;
    private volatile boolean done;

    /** @param position the order among start-up steps, from 0 */
    public StartUpStep(int position, Runnable step) {
        this.position = position;
        this.step = step;
    }

    @Override
    public void start() {
        step.run();
        done = true;
    }

    /** The step stays "running", so that restarting the context does not repeat it. */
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
