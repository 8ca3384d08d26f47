package dev.sluice.autoconfigure;

import org.springframework.context.SmartLifecycle;

/** Runs a check once all beans and routes are declared, and before any server takes a call. */
final class StartUpCheck implements SmartLifecycle {

    private final Runnable check;
    private volatile boolean running;

    StartUpCheck(Runnable check) {
        this.check = check;
    }

    @Override
    public void start() {
        check.run();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}
